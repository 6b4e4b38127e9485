// News about files and the server, in a corner.

import { X } from "lucide-react";
import { type ReactElement, type ReactNode, useState } from "react";

import { advised } from "../model/health";
import type { Export } from "../model/protocol";
import { isElsewhere, send } from "../model/server";
import { get, type Question, set, useStore } from "../model/store";
import { IconButton } from "./IconButton";
import { below } from "./Menu";
import { saveAs } from "./TopBar";

function Notice({
  level,
  onClose,
  children,
}: {
  level: string;
  onClose?: () => void;
  children: ReactNode;
}): ReactElement {
  return (
    <div className={`notice ${level}`} role={level === "error" ? "alert" : "status"}>
      <div>{children}</div>
      {onClose && <IconButton icon={X} label="Close" onClick={onClose} />}
    </div>
  );
}

function Asking({ text, answers, onClose }: Question & { onClose: () => void }): ReactElement {
  return (
    <Notice level="note" onClose={onClose}>
      <p>{text}</p>
      {answers.map(({ label, run }) => (
        <button key={label} className="solid" onClick={() => (onClose(), run())}>
          {label}
        </button>
      ))}
    </Notice>
  );
}

const listed = (files: string[]) => (files.length > 3 ? `${files.length} files, from ${files[0]}` : files.join(", "));

function Exported({ task, files, notes, error, existing, id }: Export): ReactElement {
  const dismiss = () => send({ do: "dismiss" });
  const { graph } = get();
  if (existing.length) {
    const end = id ?? graph.nodes.find((node) => node.kind === "export")?.id ?? "";
    const answers = [
      { label: "Replace", run: () => send({ do: "export", id, asks: false }) },
      { label: "Choose another name", run: () => set({ scope: null, selected: [end] }) },
    ];
    return <Asking text={`Export would replace ${listed(existing)}.`} answers={answers} onClose={dismiss} />;
  }
  if (task) {
    return (
      <Notice level="busy">
        <p>Exporting: {task.name.toLowerCase()}</p>
        <progress max={task.total || undefined} value={task.total ? task.done : undefined} />
        <button className="solid" onClick={dismiss}>
          Cancel
        </button>
      </Notice>
    );
  }
  return (
    <Notice level={error ? "error" : notes.length ? "note" : "done"} onClose={dismiss}>
      <p>{error ? advised(graph, error) : `Wrote ${listed(files) || "nothing"}`}</p>
      {notes.map((note) => (
        <small key={note}>{advised(graph, note)}</small>
      ))}
    </Notice>
  );
}

export function Notices(): ReactElement {
  const document = useStore((store) => store.state?.document);
  const exported = useStore((store) => store.state?.export);
  const isLost = useStore((store) => store.isLost);
  const complaint = useStore((store) => store.complaint);
  const remark = useStore((store) => store.remark);
  const question = useStore((store) => store.question);
  const uploading = useStore((store) => store.uploading);
  const [seenOpening, setSeenOpening] = useState<number>();
  const revert = document?.has_file && (
    <button className="solid" onClick={() => send({ do: "revert" })}>
      Load the saved graph
    </button>
  );
  return (
    <div className="notices">
      {isLost && (
        <Notice level="error">
          <p>The server has stopped. Start flinders edit again, and it brings back your unsaved work.</p>
        </Notice>
      )}
      {document?.has_conflict && (
        <Notice level="note">
          <p>{document.name} has changed on disk, so Save will not write over it.</p>
          <button className="solid" onClick={(event) => saveAs(below(event))}>
            Save as…
          </button>
          {revert}
        </Notice>
      )}
      {document?.is_restored && !document.has_conflict && seenOpening !== document.opening && (
        <Notice level="done" onClose={() => setSeenOpening(document.opening)}>
          <p>Your unsaved work is back.</p>
          {revert}
        </Notice>
      )}
      {document?.trouble && (
        <Notice level="error">
          <p>{document.trouble}</p>
        </Notice>
      )}
      {uploading && (
        <Notice level="busy">
          <p>Copying {uploading}</p>
          <progress />
        </Notice>
      )}
      {exported && <Exported {...exported} />}
      {question && <Asking {...question} onClose={() => set({ question: null })} />}
      {remark && (
        <Notice level="done" onClose={() => set({ remark: null })}>
          <p>{remark}</p>
        </Notice>
      )}
      {complaint && (
        <Notice level="error" onClose={() => set({ complaint: null })}>
          <p>{advised(get().graph, complaint)}</p>
        </Notice>
      )}
    </div>
  );
}

/** Covers a tab that another has taken over from. */
export function Elsewhere(): ReactElement | null {
  if (!useStore(isElsewhere)) return null;
  return (
    <div className="veil elsewhere" role="dialog">
      <p>This editor is open in another tab.</p>
      <button className="solid primary" onClick={() => send({ do: "attend" })}>
        Use it here
      </button>
    </div>
  );
}
