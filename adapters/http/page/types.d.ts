// What the server sends, as far as the page reads it.

interface Point {
  x: number;
  y: number;
}

interface Rect extends Point {
  width: number;
  height: number;
}

interface Session {
  name: string;
  backend: string;
  state: "starting" | "running" | "exited" | "stopped";
  exit: { code?: number | null; signal?: string } | null;
}

interface AppWindow extends Rect {
  id: number;
  title: string;
  active: boolean;
}

interface DesktopWindow {
  id: number;
  title: string;
  class: string;
  session: string | null;
}

interface AppElement {
  id: number;
  role: string;
  native: string;
  name: string;
  label: string | null;
  description: string;
  value: string | null;
  bounds: Rect | null;
  states: string[];
  line: string;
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
}

interface PictureHead {
  area: Rect | null;
  changed: Rect | null;
  windows: AppWindow[];
}

interface LogLine {
  index: number;
  stream: string;
  text: string;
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

interface ExportedTest {
  source: string;
  steps: number;
  expectations: number;
}

type Arguments = Record<string, unknown>;

interface ServerEvents {
  hello: { sessions: Session[] };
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
