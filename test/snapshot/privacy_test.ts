// What must not be copied, and where a copy must not go.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { whyNoSnapshots } from "../../lib/store/snapshots/occasion.ts";
import { listSnapshots } from "../../lib/store/snapshots/records.ts";
import { findTargets } from "../../lib/store/hooks/targets.ts";
import { inspectSettings, readSettings, settingsPath } from "../../lib/base/settings.ts";
import { findCheckout } from "../../lib/model/worktree/find_checkout.ts";
import { fireHooks } from "../support/hooks.ts";
import { WINDOWS, World, write } from "../support/world.ts";

const test = (name, fn) => Deno.test(name, { ignore: WINDOWS }, fn);

/** Fires the snapshot hooks around a command, and gives what the user is told. */
async function around(world, cwd, command, session_id = "caller") {
  const call = { tool_name: "Bash", tool_input: { command } };
  const events = { PreToolUse: call, PostToolBatch: { tool_calls: [call] }, UserPromptSubmit: {} };
  const told = [];
  for (const [event, fields] of Object.entries(events)) {
    const payload = { cwd, session_id, ...fields };
    told.push(...await fireHooks(world, event, payload, { only: / snapshot / }));
  }
  return told.map(({ systemMessage }) => systemMessage).join("\n");
}

const copied = (world) => listSnapshots(world.places).map(({ checkout }) => checkout.root);

test("another repository is a target if the command can change it, and not if it only reads it", () => {
  using world = new World();
  const [app, other] = [world.repo(), world.repo("other")];
  const reading = [
    ...["cat ~/code/other/README.md > ref.md", "cp ../other/README.md .", "cp -t . ../other/a"],
    ...["git -C ../other log > f", "diff -r . ../other > d", "grep -r a ../other | tee found"],
    ...[
      "cd ../other && git diff > ../app/a.diff",
      "(cd ../other && ls); rm a",
      "wc <../other/a >b",
    ],
    ...[
      "rsync -a ../other/src/ src/ --exclude a",
      "tar -czf a.tgz ../other",
      "tar xf ../other/a.tar",
    ],
    ...["sed -n 1p ../other/a > b", "jq . ../other/package.json >a 2>&1", "dd if=../other/a of=b"],
    ...["find ../other -name '*.md' > list", "find ../other -exec grep a {} \\; > found"],
    ...[
      "find ../other -exec cp {} . \\;",
      "ls ../other/* | xargs -I {} cp {} .",
      "ln -sf ../other/a b",
    ],
    ...["cat > a.md <<'E'\nrm -rf ../other\nE", "echo 'a; rm ../other/a' > b", "rm a # ../other"],
    ...["git apply ../other/a.diff", "git pull ../other", "git clone ../other /tmp/copy > log"],
    ...["git -C ../other stash list > a", "git -C ../other branch -a > a", "patch -p1 <../other/a"],
    ...['for f in ../other/*.md; do cp "$f" .; done', "D=../other; cat $D/a > $OUT"],
    ...['bash -c "cat ../other/a > b"', "source ../other/env.sh && rm a", "unzip ../other/a.zip"],
    ...['run --token "$(cat ../other/token)" > out', "cd ../other; cat a; cd -; rm a"],
    ...["Copy-Item ../other/a -Destination .", "Get-Content ../other/a | Out-File b"],
    ...["sudo /bin/cat ../other/a > b", "git -C ../other show HEAD:a | git apply"],
    `X='sh -c "$X"'; sh -c "$X"`,
  ];
  const changing = [
    ...["git -C ../other reset --hard", "rm -rf ../other/src", "cd ../other && git checkout ."],
    ...["cat a > ../other/README.md", "echo>../other/new", "ls &>../other/a", "> ../other/a"],
    ...["mv ../other/README.md .", "mv a ../other/", "cp a ../other/a", "cp -t ../other a b"],
    ...["cp a ../other/a 2>/dev/null", "rsync -a --delete src/ ../other/src --exclude a"],
    ...[
      "rsync --remove-source-files ../other/a .",
      "sed -i s/a/b/ ../other/a",
      "sort -o ../other/a b",
    ],
    ...["find ../other -delete", "find ../other -exec rm {} +", "find ../other | xargs -n 1 rm"],
    ...["rm $(find ../other -name a)", 'ls ../other/* | while read -r f; do rm "$f"; done'],
    ...['for d in ../other; do git -C "$d" clean -fdx; done', 'D=~/code/other; rm -rf "${D}/src"'],
    ...["sh -c 'cd ../other && git stash'", "bash <<E\nrm ../other/a\nE", "cat a | tee ../other/a"],
    ...["tar -xf a.tar -C ../other", "tar czf ../other/a.tgz .", "dd if=a of=../other/a"],
    ...["git --git-dir=../other/.git --work-tree=../other reset --hard", "../other/tidy.sh"],
    ...[
      "GIT_DIR=../other/.git git reset --hard",
      "git -C ../other branch -D a",
      "make -C ../other clean",
    ],
    ...["python3 - <<E\nx = 1 # it's\nprint(\"a\") if x else it's\nE\nrm ../other/a; echo 'b'"],
    ...["cd ../other\ncp /tmp/a README.md", 'echo "$(rm ../other/a)"', 'rm "$HOME/code/other/a"'],
    ...["Remove-Item ../other/a", "Get-ChildItem ../other | Remove-Item", "rm \\\n ../other/a"],
    ...["if true; then sudo rm ../other/a; fi", "cd ../other && rm -rf $DIR"],
  ];
  const wrong = [...reading, ...changing].filter((command) => {
    const roots = findTargets(app.path, [{ command }], world.home).map(({ root }) => root);
    return roots.includes(other.path) !== changing.includes(command);
  });
  assert.deepEqual(wrong, []);
});

test("the hooks copy a repository only once a command can change it", async () => {
  using world = new World();
  const [app, other] = [world.repo(), world.repo("other")];
  write(join(other.path, ".env"), "KEY=1\n");
  await around(world, app.path, "cat ~/code/other/README.md > ref.md");
  assert.deepEqual(copied(world), [app.path]);
  await around(world, app.path, "git -C ~/code/other clean -fdx");
  assert.deepEqual(copied(world).sort(), [app.path, other.path]);
});

test("an exclusion takes wildcards, through links and hidden folders", () => {
  using world = new World({ homeName: "home[1]" });
  const folders = ["app-one", "apple", ".work/deep/secret", "app[2]", "../far/away"];
  const roots = folders.map((folder, at) => world.repo(`r${at}`, { folder }).path);
  Deno.symlinkSync(roots[4], join(world.home, "code", "app-linked"));
  const worktree = join(world.root, "elsewhere");
  world.git(roots[0], "worktree", "add", "-q", worktree);
  const [one, apple, secret, brackets, linked] = roots;
  const cases = {
    "~/code/app-*": [one, linked, worktree],
    "~/code/app-*/": [one, linked, worktree],
    "~/code/app-o*/**": [one, worktree],
    "~/code/**": [...roots, worktree],
    "~/code/*": [...roots, worktree],
    "~/**/secret": [secret],
    "**/deep": [secret],
    "~/code/.w*": [secret],
    "~/code/{apple,none}": [apple],
    "~/code/appl?": [apple],
    "~/code/app[2]": [brackets],
    "~/code/apple/src": [apple],
    "~/code/apple/*.pem": [apple],
    "~/code/apple/.claude/worktrees/*": [],
    "~/code/app": [],
  };
  for (const [entry, expected] of Object.entries(cases)) {
    write(settingsPath(world.places), JSON.stringify({ snapshotsExclude: [entry] }));
    const occasion = { places: world.places, settings: readSettings(world.places) };
    const excluded = [...roots, worktree].filter((root) =>
      whyNoSnapshots(occasion, findCheckout(root))
    );
    assert.deepEqual(excluded, expected, entry);
  }
});

test("snapshots are off while the settings leave in doubt what may be copied", () => {
  using world = new World();
  const path = settingsPath(world.places);
  const areOn = () =>
    inspectSettings(world.places, (name) => ({ STEWARD_SNAPSHOTS: "on" })[name]).values.snapshots;
  for (
    const text of [
      ...['{"snapshotsExclude": ["~/a"],}', "// mine\n{}", "[]", '{"snapshots": "never"}'],
      ...[
        '{"snapshotsExclude": {"a": 1}}',
        '{"snapshotsExclude": ["code/a"]}',
        '{"snapshot": false}',
      ],
      ...[
        '{"snapshotExclude": ["~/a"]}',
        '{"exclude": ["~/a"]}',
        '{"snapshotsExclude": "~/a, ~/b"}',
      ],
      '{"snapshotsExclude": ["~/a"], "snapshotsExclude": ["~/b"]}',
    ]
  ) {
    write(path, text);
    assert.equal(areOn(), false, text);
  }
  for (const text of ['{"staleDays": -1}', '{"staleDay": 1}', '{"owners": ["owners"]}']) {
    write(path, text);
    assert.equal(areOn(), true, text);
  }
  Deno.removeSync(path);
  Deno.symlinkSync("unmounted/settings.json", path);
  assert.equal(areOn(), false);
});

test("when the settings stop snapshots, the hooks and the command say so", async () => {
  using world = new World();
  const { path } = world.repo();
  write(join(path, ".env"), "KEY=1\n");
  write(settingsPath(world.places), '{"snapshotsExclude": ["~/code/app"],}');
  assert.match(
    await around(world, path, "rm a"),
    /^[^\n]*settings\.json.*No snapshot is taken until then\.$/,
  );
  assert.match(await around(world, path, "npm test", "second"), /No snapshot is taken/);
  const { code, stderr } = await world.steward(["snapshot", path]);
  assert.deepEqual([code, /No snapshot is taken/.test(stderr)], [2, true]);

  write(settingsPath(world.places), '{"snapshotsExclude": ["~/code/app/.env"]}');
  assert.match(await around(world, path, "rm a"), /only a part of the repository/);
  assert.deepEqual(copied(world), []);
  assert.ok(!existsSync(join(world.places.store, "projects")));
});
