/** What the output will be shown on. Rendering takes this, and so needs no terminal to test. */
export interface Screen {
  /** Columns. Infinite for a file or a pipe. */
  width: number;
  colour: boolean;
}

/** A screen that is drawn whole. */
export interface SizedScreen extends Screen {
  /** Lines. */
  height: number;
}

/** Saves the title, opens the other screen, hides the cursor, stops wrapping and marks pasted text. */
export const ENTER_FULL_SCREEN = "\x1b[22;2t\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h";
/** Undoes that. The title is emptied first, for a terminal that could not save it. */
export const LEAVE_FULL_SCREEN = "\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l\x1b]2;\x1b\\\x1b[23;2t";

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 } as const;

export type Style = keyof typeof STYLES;

/** Styles text, if the screen has colour. */
export function paint(screen: Screen, style: Style | undefined, text: string): string {
  return screen.colour && style && text ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text;
}
