// News about files and the server, in a corner.

import { X } from "lucide-react";
import { type ReactElement, type ReactNode, useState } from "react";

import type { Export } from "../model/protocol";
import { send } from "../model/server";
import { set, useStore } from "../model/store";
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

function Exported({ task, files, notes, error }: Export): ReactElement {
  const dismiss = () => send({ do: "dismiss" });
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
  const written = files.length > 3 ? `${files.length} files, from ${files[0]}` : files.join(", ");
  return (
    <Notice level={error ? "error" : notes.length ? "note" : "done"} onClose={dismiss}>
      <p>{error ?? `Wrote ${written || "nothing"}`}</p>
      {notes.map((note) => (
        <small key={note}>{note}</small>
      ))}
    </Notice>
  );
}

export function Notices(): ReactElement {
  const document = useStore((store) => store.state?.document);
  const exported = useStore((store) => store.state?.export);
  const isLost = useStore((store) => store.isLost);
  const complaint = useStore((store) => store.complaint);
  const uploading = useStore((store) => store.uploading);
  const [seenOpening, setSeenOpening] = useState<number>();
  const revert = (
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
      {complaint && (
        <Notice level="error" onClose={() => set({ complaint: null })}>
          <p>{complaint}</p>
        </Notice>
      )}
    </div>
  );
}
