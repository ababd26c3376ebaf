/** What the output will be shown on. Rendering takes this, and so needs no terminal to test. */
export interface Screen {
  /** Columns. Infinite for a file or a pipe. */
  width: number;
  colour: boolean;
}

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 } as const;

export type Style = keyof typeof STYLES;

/** Styles text, if the screen has colour. */
export function paint(screen: Screen, style: Style | undefined, text: string): string {
  return screen.colour && style && text ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text;
}
