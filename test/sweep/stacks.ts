// What each stack has under version control, what ordinary use leaves, and what must still block.
// Each is a list of paths between white space.

export const STACKS = {
  node: {
    tracked: "package.json next.config.js",
    rebuildable: `node_modules/tls/test/key.pem node_modules/@a/b/.env node_modules/geo/data.db
      .next/server/app/api/uploads/route.js .next/cache/index.db out/index.html
      .next/standalone/node_modules/tls/test/server.key dist/uploads/uploads.service.js
      .next/standalone/node_modules/tls/.npmrc .turbo/cache/config.json
      .nx/workspace-data/a.db .angular/cache/19/angular-compiler.db .yarn/cache/a.zip
      .turbo/daemon/a.log tsconfig.tsbuildinfo next-env.d.ts .eslintcache .DS_Store
      .husky/_/pre-commit .react-router/types/a.ts .open-next/worker.js expo-env.d.ts`,
    litter: `coverage/lcov.info playwright-report/data/a.zip test-results/.last-run.json
      npm-debug.log logs/app.log.1 .nyc_output/a.json cypress/videos/a.mp4 server.pid
      app-1.20.0.tgz .vercel/project.json reports/mutation/mutation.html`,
    blocks: `.env.local node_modules/.env dist/a/b/c/.env dist/public/uploads/cat.png
      .next/standalone/data/app.sqlite coverage/NOTES.md logs/results.csv uploads/sent.log
      .wrangler/state/v3/d1/a.sqlite .dynamodb/shared.db playwright/.auth/user.json
      .turbo/deploy.key .husky/pre-push .open-next/.env .turbo/config.json dist/.npmrc
      photos.tgz .vercel/.env.production.local reports/sales.html`,
  },
  python: {
    tracked: "pyproject.toml manage.py",
    rebuildable: `.venv/lib/site-packages/certifi/cacert.pem venv/pyvenv.cfg app/__pycache__/a.pyc
      .tox/py312/lib/test/key.pem .mypy_cache/3.12/cache.db .pytest_cache/v/cache/nodeids
      app.egg-info/PKG-INFO docs/_build/html/index.html dist/app/_internal/certifi/cacert.pem
      build/lib/app/a.py staticfiles/admin/a.css`,
    litter: "htmlcov/index.html .coverage coverage.xml .hypothesis/examples/a app/fast.so",
    blocks: `db.sqlite3 local_settings.py instance/app.db media/a.png env/prod.yaml
      build/run/model.ckpt build/run/best.pt data/train.csv folded/run1.pdb mlruns/0/meta.yaml`,
  },
  go: {
    tracked: "go.mod",
    rebuildable: "vendor/example.com/a/testdata/key.pem dist/app_linux/app",
    litter: "coverage.out coverage.html cover.out",
    blocks: "go.work bin/deploy.sh results.out scratch",
  },
  rust: {
    tracked: "Cargo.toml",
    rebuildable: `target/debug/deps/a.rlib target/debug/incremental/a/work.db
      target/debug/build/ssl-1f/out/test/key.pem target/doc/index.html`,
    litter: "Cargo.lock default.profraw",
    blocks: "target/deploy/app-keypair.json target/release/app.sqlite target/debug/a/b/id_ed25519",
  },
  android: {
    tracked: "settings.gradle.kts app/build.gradle.kts",
    rebuildable: `build/reports/a.html app/build/outputs/a.apk app/build/intermediates/a/room.db
      .gradle/8.9/a.bin .gradle/8.9/gc.properties .kotlin/sessions/a app/.cxx/a.o`,
    litter: ".idea/workspace.xml .idea/libraries/a.xml .idea/.name app/app.iml hs_err_pid1.log",
    blocks: `.idea/shelf/Changes/shelved.patch .idea/shelf/Changes.xml app/release.jks
      app/build/outputs/upload.keystore app/google-services.json .idea/queries/report.sql
      .gradle/gradle.properties .gradle/init.gradle.kts .gradle/init.d/mirror.gradle
      app/build/outputs/mapping/release/mapping.txt
      app/build/outputs/native-debug-symbols/release/native-debug-symbols.zip`,
  },
  maven: {
    tracked: "pom.xml",
    rebuildable: "target/classes/com/a/upload/Form.class target/app.jar out/production/A.class",
    litter: ".classpath .project .settings/org.eclipse.jdt.core.prefs pom.xml.releaseBackup",
    blocks: "target/h2/app.mv.db lib/vendor.jar",
  },
  dotnet: {
    tracked: "App.sln App/App.csproj",
    rebuildable: "App/bin/Debug/net9.0/App.dll App/obj/project.assets.json",
    litter: ".vs/App/v17/Browse.VC.db .vs/slnx.sqlite App/App.csproj.user TestResults/a.trx",
    blocks: "App/bin/Debug/net9.0/app.db App/App_Data/a.mdf App/signing.pfx bin/mine.ps1",
  },
  cmake: {
    tracked: "CMakeLists.txt",
    rebuildable:
      "build/_deps/ssl-src/test/key.pem cmake-build-debug/CMakeCache.txt .cache/clangd/a",
    litter: "src/a.o src/a.d src/a.gcda compile_commands.json",
    blocks: "CMakeUserPresets.json build/data/run.sqlite3 tools/mine.d",
  },
  swift: {
    tracked: "Package.swift Podfile App.xcodeproj/project.pbxproj",
    rebuildable: `.build/build.db .build/checkouts/nio/Tests/key.pem Pods/A/test.p12
      DerivedData/App/Build/XCBuildData/build.db build/XCBuildData/build.db
      build/Debug-iphoneos/App.app.dSYM/Contents/Resources/DWARF/App`,
    litter: `App.xcodeproj/xcuserdata/me.xcuserdatad/a.plist .swiftpm/xcode/a.plist App.ipa
      Tests.xcresult/Info.plist fastlane/report.xml fastlane/test_output/report.junit`,
    blocks: `AuthKey_1.p8 build/App.mobileprovision Secrets.xcconfig App.app.dSYM.zip
      build/App.xcarchive/dSYMs/App.app.dSYM/Contents/Info.plist Tool.dSYM/Contents/Info.plist
      build/Release-iphoneos/App.app.dSYM/Contents/Resources/DWARF/App`,
  },
  flutter: {
    tracked: "pubspec.yaml",
    rebuildable: ".dart_tool/package_config.json build/app/a.apk .flutter-plugins-dependencies",
    litter: "ios/Flutter/Generated.xcconfig ios/Runner/GeneratedPluginRegistrant.m pubspec.lock",
    blocks: "android/key.properties build/app/outputs/symbols/app.android-arm64.symbols",
  },
  rails: {
    tracked: "Gemfile",
    rebuildable: "vendor/bundle/ruby/gems/a/test/key.pem tmp/cache/bootsnap/a public/packs/a.js",
    litter: "log/development.log tmp/pids/server.pid tmp/local_secret.txt coverage/index.html",
    blocks: `config/master.key storage/development.sqlite3 storage/ab/cd/abcd tmp/import.csv
      public/uploads/a.png public/system/a.png`,
  },
  laravel: {
    tracked: "composer.json",
    rebuildable: `vendor/a/b/tests/key.pem bootstrap/cache/services.php public/build/a.js
      storage/framework/views/a.php .phpunit.result.cache`,
    litter: "storage/logs/laravel.log storage/framework/sessions/a",
    blocks: "storage/oauth-private.key storage/app/public/a.png database/database.sqlite auth.json",
  },
  elixir: {
    tracked: "mix.exs",
    rebuildable: "deps/plug/test/key.pem _build/dev/lib/a.beam .elixir_ls/a.plt",
    litter: "cover/a.html erl_crash.dump",
    blocks: "config/prod.secret.exs _build/prod/rel/app/data/app.db",
  },
  haskell: {
    tracked: "app.cabal",
    rebuildable: "dist-newstyle/cache/plan.json .stack-work/stack.sqlite3",
    litter: "src/A.hi",
    blocks: "cabal.project.local",
  },
  terraform: {
    tracked: "main.tf",
    rebuildable: ".terraform/providers/a/b/provider .terraform/modules/vpc/examples/a.tfvars",
    litter: "crash.log .terraform.lock.hcl",
    blocks: `terraform.tfstate terraform.tfstate.1.backup prod.tfvars override.tf
      terraform.tfstate.d/prod/terraform.tfstate .terraform/old/terraform.tfstate`,
  },
  unity: {
    tracked: "ProjectSettings/ProjectVersion.txt",
    rebuildable: "Library/ShaderCache.db Library/PackageCache/a/key.pem obj/Debug/a.cache",
    litter: "Logs/a.log UserSettings/Layouts/a.dwlt Assembly-CSharp.csproj",
    blocks: "Recordings/a.mp4 Builds/user.keystore",
  },
  latex: {
    tracked: "paper.tex",
    rebuildable: "Thumbs.db",
    litter: "paper.aux paper.log paper.synctex.gz",
    blocks: "figure.pdf Library/book.pdf build/draft.md",
  },
};

// Each is litter or rebuildable only with its evidence: a tracked manifest's text, a file in the
// same folder, or its own first lines.
export const EVIDENCE = [
  { path: "out/index.html", tracked: { "package.json": '{"dependencies":{"next":"16"}}' } },
  { path: "release/App.dmg", tracked: { "package.json": '{"scripts":{"a":"electron-builder"}}' } },
  { path: "lib/index.js", tracked: { "tsconfig.json": '\ufeff{\r\n"outDir": "./lib/"\r\n}' } },
  { path: "gen/js/a.js", tracked: { "package.json": '{"build":"babel src --out-dir=gen/js"}' } },
  { path: "cov/index.html", tracked: { "jest.config.ts": "coverageDirectory: 'cov'," } },
  { path: "doc/index.html", tracked: { "mix.exs": '{:ex_doc, "~> 0.38"}' } },
  { path: "storage/test.sqlite3", tracked: { Gemfile: 'gem "rails"' } },
  { path: "public/assets/a.css", tracked: { Gemfile: 'gem "rails"' } },
  { path: "shipping/App.dll.config", beside: "shipping/App.runtimeconfig.json" },
  { path: "wasm/app.js", beside: "wasm/app_bg.wasm" },
  { path: "scratch/a", beside: "scratch/CACHEDIR.TAG" },
  { path: "reports/unit.xml", text: '<?xml version="1.0"?>\n<testsuites name="a">' },
  { path: "c.out", text: "mode: atomic\napp/a.go:1.1,2.2 1 1" },
  { path: "src/app/_version.py", text: "# file generated by setuptools-scm\n" },
];
