/** Looks up one environment variable. An empty value counts as unset. */
export type Env = (name: string) => string | undefined;

/** This process's environment, as far as its grant shows it. */
export const readEnv: Env = (name) => Deno.env.get(name) || undefined;

/** Removes matching variables from this process, so that no child inherits them. */
export function dropEnv(pattern: RegExp): void {
  for (const name of Object.keys(Deno.env.toObject())) {
    if (pattern.test(name)) Deno.env.delete(name);
  }
}
