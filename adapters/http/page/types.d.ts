// What the server sends, as far as the page reads it.

// The client's own types, of those in which no name changes between snake_case and camelCase.
type Point = import("../../../bindings/typescript/src/results.js").Point;
type Rect = import("../../../bindings/typescript/src/results.js").Rect;
type Session = import("../../../bindings/typescript/src/results.js").Status;
type AppWindow = import("../../../bindings/typescript/src/results.js").Window;
type AppElement = import("../../../bindings/typescript/src/results.js").Element;
type LogLine = import("../../../bindings/typescript/src/results.js").LogLine;
type ExportedTest = import("../../../bindings/typescript/src/results.js").ExportedTest;

interface DesktopWindow {
  id: number;
  title: string;
  class: string;
  session: string | null;
}

interface TreeNode {
  element: AppElement;
  parent: number | null;
  active: boolean;
  actions: string[];
}

interface Picked {
  element: AppElement;
  selector: string;
  /** Whether a search has found it in the pixels, and not in the tree. */
  isSpot?: boolean;
}

interface PictureHead {
  area: Rect | null;
  changed: Rect | null;
  windows: AppWindow[];
  popups: Rect[];
}

interface Recording {
  on: boolean;
  finished: Record<string, ExportedTest> | null;
  replaced: Record<string, ExportedTest> | null;
}

interface FailureData {
  code: string;
  message: string;
  app_text: string[];
  last_log: string[];
}

interface Changes {
  elements: string[];
  opened: AppWindow[];
  closed: AppWindow[];
  logs: LogLine[];
}

type Arguments = Record<string, unknown>;

interface ServerEvents {
  hello: { sessions: Session[] };
  sessions: { sessions: Session[] };
  pause: { session: string };
  state: { session: string; state: Session["state"] };
  log: { session: string; lines: LogLine[] };
  missed: { session: string; ts: number; actions: number };
  action: {
    session: string;
    ts: number;
    action: string;
    arguments: Arguments;
    redacted: boolean;
    elapsed_ms: number;
    error: FailureData | null;
    element: AppElement | null;
    changes: Changes | null;
  };
}
