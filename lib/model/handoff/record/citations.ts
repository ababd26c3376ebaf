/** The files and commits that a sentence cites. Pure: whether they exist is asked elsewhere. */

/** Something in a text that may be a file. */
export interface CitedPath {
  path: string;
  /** False if it could as well be a branch, a route or a piece of code. */
  certain: boolean;
  /** The text says that it is yet to be made, or is gone. */
  absent: boolean;
}

const EXTENSIONS =
  "[cm]?[jt]sx?|jsonc?|jsonl|ya?ml|toml|ini|mdx?|rst|txt|py|ipynb|rb|go|rs|java|kts?|" +
  "swift|cs|cpp|hpp|cc|php|exs?|scala|lua|dart|zig|sh|ps1|sql|html|s?css|vue|svelte|xml|csv|proto|" +
  "graphql|prisma|tf|gradle|patch|png|svg|pdf";
const FILE_NAME = new RegExp(`^[^.].*\\.(${EXTENSIONS})$`);
const FILE_IN_FOLDER = /\/[^/]*[^/.]\.[a-z][a-z0-9]{0,7}$/;
/** Products, hosts and members of objects, all of which look like files. */
const LOOKALIKE =
  /^([A-Z]\w*|node|next|vue|three|d3|chart)\.js$|^[\w.-]+\.(com|org|net|io|dev|ai|app|co|internal|local)\/|^(re[sq]|resp|response|request|this|self|ctx|express)\.|^@|\.\w+\/[^/]+$/;

const SAID_ABSENT_BEFORE = new RegExp(
  String
    .raw`\b(?:(?:create|generate|scaffold|(?:add|write) an?|new file|will (?:be|go|live)|should (?:go|live))\b[^.;]{0,40}|` +
    String.raw`(?:move|split|extract|rename)\b.* (?:in)?to |no |` +
    String
      .raw`(?:add|write|deleted|removed|dropped|renamed|moved)(?: the| my)?(?: (?!from|in|to)\w+){0,2}:? )$`,
  "i",
);
const SAID_ABSENT_AFTER =
  /^\W{1,3}(\w+ ){0,3}?\w*?(not (yet )?(exist|created|written|started|there)|n't exist|yet to be|to be (created|written)|no longer exists|(is|was|been|now) (deleted|removed|gone)\b|(deleted|removed|new)\))/i;

const PIECES = /`([^`]+)`|\]\(<?([^)>\s]+)>?\)|([^\s`()[\]"“”,;|*]+\*?)/g;

/** The paths in a statement: in code spans, in links and in plain words. */
export function citedPaths(text: string): CitedPath[] {
  return [...text.matchAll(PIECES)].flatMap(({ 0: whole, 1: code, 2: link, 3: word, index }) => {
    // A span of several words is a command, or else a path with a space in it.
    const pieces = code?.includes(" ") ? [code, ...code.split(" ")] : [code ?? link ?? word ?? ""];
    return pieces.flatMap((piece) => {
      const path = asPath(piece);
      if (!path || (word !== undefined && !/[./]/.test(path))) return [];
      const absent = SAID_ABSENT_BEFORE.test(text.slice(Math.max(0, index - 80), index)) ||
        SAID_ABSENT_AFTER.test(text.slice(index + whole.length));
      return [{
        path,
        certain: pieces.length === 1 && isFileLike(path, word === undefined),
        absent,
      }];
    });
  });
}

/** The piece less any line number, symbol and punctuation, unless it cannot be a path. */
function asPath(piece: string): string | undefined {
  if (piece.length > 300 || /:\/\/|[*?<>{}$=\p{Cc}…]|\.\.\.|^-/u.test(piece)) return undefined;
  const path = piece.replaceAll("\\", "/").replace(/^'|('s|[.:!']+)$/g, "")
    .replace(/(?<=..)[:#].*$/, "").replace(/^\.\//, "");
  return /[\p{L}\p{N}]/u.test(path) ? path : undefined;
}

function isFileLike(path: string, marked: boolean): boolean {
  if (LOOKALIKE.test(path)) return false;
  // A leading slash is a route's more often than a file's.
  if (
    path.startsWith("/") && !/^\/(home|Users|tmp|private|var|work\w*|mnt|opt|root)\//.test(path)
  ) return false;
  if (path.includes("/")) return FILE_IN_FOLDER.test(path) || (marked && /\/.+\/$/.test(path));
  // In plain words, `decimal.js` is a package.
  return FILE_NAME.test(path) && (marked || !path.endsWith(".js"));
}

const HEX = /(?<![\w#/=-]|\w[.:])([0-9a-f]{7,12}|[0-9a-f]{40})(?![\w/-]|\.\w)/g;
const SAID_COMMIT = /\b(commits?|committed as|sha|HEAD( is)?( at)?)\W{1,3}$/i;
const SAID_OTHER =
  /\b(session|token|note|container|image|digest|checksum|hash|id|trace|request|job|run|build|pod|revision|migration|colou?r|etag|upstream|tenant|deploy\w*)\W{1,3}$/i;

/** The ids of the commits in a statement. */
export function citedCommits(text: string): string[] {
  return [...text.matchAll(HEX)].flatMap(({ 0: id, index }) => {
    const before = text.slice(Math.max(0, index - 30), index);
    const mixed = /\d/.test(id) && /[a-f]/.test(id);
    return SAID_COMMIT.test(before) || (mixed && !SAID_OTHER.test(before)) ? [id] : [];
  });
}

/** Whether a citation could mean this path from the root: people leave out the first folders. */
export function names(cited: string, path: string): boolean {
  return `/${path}/`.normalize("NFC").includes(`/${cited.replace(/\/$/, "")}/`.normalize("NFC"));
}
