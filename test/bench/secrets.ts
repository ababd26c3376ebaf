// Measures the search for secrets: deno run -A test/bench/secrets.ts [FOLDER...]
// Misses are counted on planted secrets, and false alarms on the text files in the folders.

import { scanForSecrets } from "../../lib/base/text/secret_scan.ts";
import { secretByName } from "../../lib/base/text/secrets.ts";
import { walk } from "../support/world.ts";
import { PLANTED } from "./planted_secrets.ts";

if (Deno.args.length === 0) {
  for (const [group, texts] of Object.entries(PLANTED)) {
    const found = await Promise.all(texts.map(scanForSecrets));
    console.log(
      `${group}: ${found.filter(({ length }) => !length).length} of ${texts.length} missed`,
    );
  }
}

for (const folder of Deno.args) {
  let files = 0;
  let alarms = 0;
  for (const path of walk(folder)) {
    const { isFile, size } = Deno.lstatSync(path);
    const text = isFile && size <= 10_000_000 ? Deno.readTextFileSync(path) : "\0";
    if (text.includes("\0")) continue;
    files++;
    const [secret] = await scanForSecrets(text);
    const kind = secretByName(path) ?? secret?.kind;
    if (!kind) continue;
    alarms++;
    console.log(`${path}:${secret?.line ?? 0}: ${kind}`);
  }
  console.log(`${folder}: alarms in ${alarms} of ${files} files`);
}
