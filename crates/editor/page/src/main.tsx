// Starts the page, and connects it to its server.

import "./style/index.css";

import { createRoot } from "react-dom/client";

import { connect } from "./model/server";
import { App } from "./shell/App";
import { guideFocus } from "./shell/keys";

const root = document.getElementById("root");
if (root) createRoot(root).render(<App />);
guideFocus();
void connect();
