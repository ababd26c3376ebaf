/** The files that no build or tool writes again, wherever they lie. Judged by path alone. */

import { secretByName } from "../../../base/text/secrets.ts";

const KEY = /(keypair|wallet|mnemonic)[^/]*\.(json|txt|dat)$|\.(pem|gpg|mobileprovision|tfvars)$/i;
const STATE = /\.tfstate(\.[^/]*)?$|\.(ckpt|safetensors|pt|gguf)$/i;
const NOTE = /(^|\/)(notes?|todo|plan)\b[^/]*\.(md|txt)$/i;
const DATABASE = /\.((sqlite3?|db3?)(-wal)?|duckdb|rdb|aof|realm|mdf|dump|sql\.gz)$/i;

/**
 * A crash report from a shipped build can be read only with the symbols of that very build. These
 * are Apple's, Android's, Flutter's and Unity's. A debug build has not been shipped.
 */
const SYMBOLS =
  /\.xcarchive\/|\.(app|appex|framework)\.dSYM\/|(^|\/)(Release[^/]*|dist)\/.*\.dSYM\/|(dSYMs?|symbols)\.zip$|\/mapping\/.+\/mapping\.txt$|(^|\/)app\.[^/]+\.(symbols|map\.json)$/;
const DEBUG_BUILD = /(^|\/)(debug|Debug[^/]*|[^/]*Debug|[^/]*simulator|intermediates)\//;

/** Settings that people write, often with a token, in a folder that is otherwise a tool's. */
const SETTINGS =
  /(^|\/)(\.npmrc|\.turbo\/config\.json|\.gradle\/(gradle\.properties|init\.[^/]+|init\.d\/.+))$/;

/** Named like the above, and shipped with libraries or written by the system. */
const COMMONPLACE = /(^|\/)(cacerts?\.pem|ca-bundle\.pem|roots\.pem|thumbs\.db|erl_crash\.dump)$/i;

/** Where an application keeps what its users sent, and an editor the changes that were put aside. */
const KEPT_FOLDER = /(^|\/)(uploads?|shelf|backups?)\//i;

/** A program's module for uploads is built into a folder of that name too. */
const COMPILED =
  /\.([cm]?js|map|d\.[cm]?ts|css|html|rsc|meta|nft\.json|class|dex|pyc?|o|d|beam)$|manifest\.json$|\.DS_Store$/;

/** Whether the file is of one of the kinds above. */
export function isValuable(path: string, { databases }: { databases: boolean }): boolean {
  const isNamedSo = KEY.test(path) || STATE.test(path) || NOTE.test(path) || SETTINGS.test(path) ||
    (SYMBOLS.test(path) && !DEBUG_BUILD.test(path)) || (databases && DATABASE.test(path)) ||
    secretByName(path) !== undefined;
  return isNamedSo ? !COMMONPLACE.test(path) : KEPT_FOLDER.test(path) && !COMPILED.test(path);
}
