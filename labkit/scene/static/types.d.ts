// A scene as `encoding.py` writes it. Only the type check reads this file.

/** Where a mark's arrays start in the block of numbers, how long each is, and how many there are. */
type Packed = [number, number, number];
type Arrays = Float32Array[];
type Place = [number, number];
type Attributes = Record<string, string | number | boolean | null | undefined>;
type Action = [string, unknown];
type Send = (action: string, value: unknown, gesture?: string) => void;

interface MarkSpec {
  kind: "points" | "line" | "bars";
  packed: Packed;
  data: Arrays;
  size: number;
  tone: string;
  dashed: boolean;
  filled: boolean;
  width: number;
}

interface AxisSpec {
  label: string;
  low: number;
  high: number;
  ticks: [number, string][];
}

interface KeySpec {
  text: string;
  symbol: "line" | "dashed" | "bar" | "point" | "flagged" | "dropped";
  tone: string;
}

interface PanelSpec {
  kind: "Chart" | "Table" | "Strip" | "Note";
  key: string;
  title: string;
  width: number;
  marks?: MarkSpec[];
}

interface ChartSpec extends PanelSpec {
  x: AxisSpec;
  y: AxisSpec;
  gutter: number;
  marks: MarkSpec[];
  labels: { x: number; y: number; side: number; lift: number; text: string; tone: string }[];
  legend: KeySpec[] | null;
  click: string;
  brush: string;
  drag: string;
  along: string;
  previews: boolean;
  follows: string;
  small: boolean;
  tall: boolean;
}

interface GaugeSpec {
  spans: [number, number, string][];
  rules: number[];
  dot: number | null;
  large: boolean;
}

interface CellSpec {
  text?: string;
  tone?: string;
  action?: [string, unknown];
  gauge?: GaugeSpec;
  span?: number;
  shade?: number;
  symbol?: [string, string];
  name?: string;
}

interface TableSpec extends PanelSpec {
  columns: [string, number][];
  phone: [number, number][];
  head: (string | CellSpec)[][];
  rows: (string | CellSpec)[][];
  chosen: number | null;
  wrap: boolean;
}

interface StripSpec extends PanelSpec {
  cells: CellSpec[];
  wrap: boolean;
}

interface NoteSpec extends PanelSpec {
  text: string;
  tone: string;
}

interface SceneSpec {
  rows: { height: number; panels: PanelSpec[] }[];
  details?: { labels: string[]; packed: Packed };
  status: [string, string];
  ended?: number;
  handled?: string;
  after?: [number, string] | null;
}

interface Frame {
  scene: SceneSpec;
  numbers: Float32Array;
  token: string;
}

/** A text's width in pixels, at a font size in ems. */
type Measure = (text: string, size: number) => number;

/** The room inside a chart's axes, in pixels. */
interface Plot {
  left: number;
  top: number;
  width: number;
  height: number;
  em: number;
  measure: Measure;
  names: string[];
  usable: boolean;
}

interface Panel {
  update(spec: PanelSpec): void;
  highlight?(): void;
  preview?(spec: PanelSpec | undefined, action: Action | null): void;
  close?(): void;
}

/** What anywidget gives a script. The manager differs from one front end to the next. */
interface Model {
  get(name: string): any;
  set(name: string, value: unknown): void;
  save_changes(): void;
  on(event: string, handler: (...details: any[]) => void): void;
  off(event: string, handler: (...details: any[]) => void): void;
  send(content: unknown, callbacks?: unknown, buffers?: ArrayBuffer[]): void;
  widget_manager?: any;
}

/** A question's cards, as `cards.py` writes them. */
interface QuestionSpec {
  name: string;
  role: string;
  kind: string;
  prompt: string;
  topic: string;
  choices: [string, string][];
  how: string;
  tries: number;
  isOnlyShown?: boolean;
}

interface AttemptSpec {
  given: string;
  right: boolean | null;
  hint: string;
}

interface AnswerSpec {
  attempts: AttemptSpec[];
  revealed: boolean;
  draft?: string;
}

interface CardSpec {
  shows: "question" | "outcome" | "review";
  refusal?: string;
  question: QuestionSpec;
  answer: AnswerSpec;
  worked?: string;
  questions: QuestionSpec[];
  answers: Record<string, AnswerSpec>;
  student?: string;
}

/** A page's recordings, as `frames.py`, `live.py` and `replies.py` write them. */
interface StoredView {
  index: [number, number][];
  grain: number;
  edition: string;
  verdicts: AttemptSpec[];
  chunks: string[];
}

interface StoredFrame {
  rows: [number, number[]][];
  hint: number;
  names: number;
  details: number | null;
  controls: number[];
  leadsTo: Record<string, [number, string]>;
  goals: Record<string, number>;
}

interface WholeFrame extends Frame, Pick<StoredFrame, "leadsTo" | "goals"> {
  number: number;
  names: string[];
  controls: ControlSpec[][];
}

interface ControlSpec {
  kind: string;
  name: string;
  label: string;
  enabled: boolean;
  style: string;
  key: string;
  value?: any;
  tip?: string;
  finished?: boolean;
  decimals?: number | null;
  options?: [string, string, boolean][];
}

interface StoredCard extends Pick<CardSpec, "shows" | "question" | "questions"> {
  lesson: string;
  view: number;
  replies: [any, AttemptSpec][];
  tolerance: number;
  otherwise: string | null;
  worked?: Record<string, string>;
}
