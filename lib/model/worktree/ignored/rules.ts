/** What ordinary use of the popular stacks leaves in a checkout. It counts only where git ignores it. */

import { localSettingsFiles } from "../conventions.ts";

/**
 * What a folder holds, which decides both its class and how it is searched.
 *
 * - `packages`: other people's code, with its own keys and databases as fixtures. It is searched
 *   only at its top, and for a repository at each package's root.
 * - `internal`: what only a tool ever touches. It is not searched.
 * - `output`: what a build writes. It is searched at every depth.
 * - `cache`: the same, but its databases are the tool's own.
 * - `reports`: litter, searched as output is.
 * - `editor`: litter, searched as a cache is.
 */
export type FolderContent = "packages" | "internal" | "output" | "cache" | "reports" | "editor";

/** Patterns stand between spaces. `*` is any part of a name, `**` any path, and `#` a digit. */
export interface IgnoredRule<Is> {
  is: Is;
  /** Its name, or the end of its path. */
  names: string;
  // A name that people also use counts only with evidence, of one or more of these kinds.
  /** Such a file lies beside it. */
  beside?: string;
  /** Such a file lies in it. */
  holds?: string;
  /** A manifest beside the start of its name mentions one of these. */
  tool?: string;
  /** A manifest beside or above it gives its path as the value of one of these. */
  setting?: string;
  /** Its first bytes. */
  begins?: RegExp;
}

export interface FolderRule extends IgnoredRule<FolderContent> {
  /** Of the folder's children, those whose own children are packages. */
  groups?: RegExp;
}

export interface FileRule extends IgnoredRule<"rebuildable" | "litter"> {
  /** It holds even for a name that looks valuable. */
  isCertain?: true;
  /** It counts only if its text passes. Such a rule holds even for a name that looks valuable. */
  text?: (text: string) => boolean;
}

const JAVASCRIPT = "package.json deno.json deno.jsonc";
const PYTHON = "pyproject.toml setup.py setup.cfg";
const GRADLE = "build.gradle build.gradle.kts settings.gradle settings.gradle.kts";
const DOTNET = "*.csproj *.fsproj *.vbproj";
const XCODE = "*.xcodeproj *.xcworkspace Package.swift";
const NATIVE = "CMakeLists.txt meson.build";
const PROJECT = `${JAVASCRIPT} ${PYTHON} ${GRADLE} ${XCODE} ${NATIVE} pubspec.yaml go.mod`;
const ANY_PROJECT = `${PROJECT} ${DOTNET} Cargo.toml Gemfile composer.json pom.xml Makefile`;

/** The files in which a project names its tools, and tells them where to write. */
export const MANIFESTS = `${ANY_PROJECT} tsconfig*.json *.config.js *.config.*js *.config.*ts
  requirements*.txt tox.ini pytest.ini mkdocs.y*ml mix.exs Directory.Build.props justfile`;

/** The first rule that fits decides. */
export const FOLDER_RULES: readonly FolderRule[] = [
  // JavaScript
  { is: "packages", names: "node_modules bower_components jspm_packages", groups: /^@/ },
  { is: "internal", names: ".pnpm-store .yarn/cache .yarn/unplugged .vscode-test" },
  { is: "output", names: ".next .nuxt .svelte-kit .astro .docusaurus .vercel/output" },
  { is: "output", names: "storybook-static .vitepress/dist .vuepress/dist public/build" },
  { is: "output", names: ".react-router .vinxi .nitro .open-next .contentlayer .husky/_" },
  { is: "output", names: ".output", beside: JAVASCRIPT },
  { is: "output", names: "out", beside: "next.config.* .vscodeignore forge.config.* foundry.toml" },
  { is: "output", names: "public .cache", beside: "gatsby-config.*" },
  { is: "cache", names: ".turbo .parcel-cache .vite .swc .angular .nx .vitepress/cache" },
  { is: "cache", names: ".sass-cache .wrangler/tmp .rollup.cache .wireit .moon/cache" },
  { is: "reports", names: ".nyc_output playwright-report blob-report test-results .expo" },
  { is: "reports", names: "cypress/videos cypress/screenshots allure-results allure-report" },
  { is: "reports", names: "mochawesome-report .lighthouseci .stryker-tmp __diff_output__" },
  { is: "reports", names: "cypress/downloads cypress/reports playwright/.cache reports/mutation" },
  { is: "reports", names: ".vercel .netlify", beside: JAVASCRIPT },
  { is: "output", names: "out", tool: "next electron electron-vite vsce" },
  { is: "output", names: "release dist_electron", tool: "electron-builder" },
  { is: "output", names: "web-build", tool: "expo" },
  { is: "output", names: "artifacts cache typechain typechain-types", tool: "hardhat" },
  // Python
  { is: "packages", names: ".venv", groups: /^src$/ },
  { is: "packages", names: ".tox .nox .eggs __pypackages__ .pixi" },
  { is: "output", names: "__pycache__ *.egg-info docs/_build doc/_build" },
  { is: "output", names: "docs/build", beside: "make.bat Makefile make.jl" },
  { is: "output", names: "site", beside: "mkdocs.yml mkdocs.yaml" },
  { is: "output", names: "staticfiles", beside: "manage.py" },
  { is: "cache", names: ".pytest_cache .mypy_cache .ruff_cache .pytype .pyre .pdm-build" },
  { is: "reports", names: "htmlcov .hypothesis .ipynb_checkpoints .benchmarks" },
  { is: "output", names: "wheelhouse", holds: "*.whl" },
  { is: "output", names: "dist build", tool: "pyinstaller cx_Freeze py2app" },
  // The JVM and Android
  {
    is: "output",
    names: "target",
    beside: "pom.xml build.sbt build.properties project.clj deps.edn",
  },
  { is: "output", names: "out", holds: "production" },
  { is: "cache", names: ".gradle .kotlin .cxx .externalNativeBuild .bloop .bsp .metals .cpcache" },
  { is: "reports", names: "test-output", tool: "testng" },
  // Rust, Go, C and Zig
  { is: "output", names: "target", beside: "Cargo.toml" },
  { is: "output", names: "build* cmake-build-* out", holds: "CMakeCache.txt meson-info" },
  { is: "output", names: "CMakeFiles autom4te.cache .deps .libs _CPack_Packages zig-out" },
  { is: "output", names: "*.dSYM", beside: "*.c *.cc *.cpp" },
  { is: "output", names: "dist", beside: "Trunk.toml dist-workspace.toml .goreleaser.y*ml" },
  { is: "output", names: "gen/schemas", tool: "tauri" },
  { is: "output", names: "book", beside: "book.toml" },
  { is: "reports", names: "mutants.out mutants.out.old Testing/Temporary" },
  { is: "packages", names: "vcpkg_installed" },
  { is: "cache", names: ".zig-cache zig-cache .ccls-cache .cache/clangd" },
  // .NET, Unity, Unreal and Godot
  { is: "output", names: "bin obj", beside: DOTNET },
  { is: "output", names: "Debug Release x64", beside: "*.vcxproj *.sln" },
  { is: "reports", names: "TestResults BenchmarkDotNet.Artifacts StrykerOutput" },
  { is: "output", names: "artifacts", tool: "UseArtifactsOutput ArtifactsPath" },
  { is: "cache", names: "Library", beside: "ProjectSettings" },
  { is: "output", names: "Obj obj Build Builds", beside: "ProjectSettings" },
  { is: "editor", names: "Temp Logs UserSettings", beside: "ProjectSettings" },
  { is: "cache", names: "Binaries Intermediate DerivedDataCache", beside: "*.uproject *.uplugin" },
  { is: "cache", names: ".godot .import", beside: "project.godot" },
  // Apple's platforms, and Dart
  { is: "packages", names: "Pods", beside: "Podfile" },
  { is: "cache", names: ".build", beside: "Package.swift" },
  {
    is: "cache",
    names: "DerivedData Carthage/Build .dart_tool Flutter/ephemeral flutter/ephemeral",
  },
  { is: "editor", names: "xcuserdata .swiftpm" },
  { is: "reports", names: "*.xcresult fastlane/test_output" },
  { is: "output", names: "doc/api", tool: "flutter sdk" },
  // Ruby and PHP
  { is: "packages", names: "vendor", beside: "composer.json go.mod Gemfile", groups: /./ },
  { is: "packages", names: "vendor/bundle" },
  {
    is: "cache",
    names: "tmp/cache var/cache bootstrap/cache .phpunit.cache .jekyll-cache .yardoc",
  },
  { is: "cache", names: "storage/framework/cache storage/framework/views" },
  { is: "output", names: "public/packs public/packs-test app/assets/builds" },
  { is: "output", names: "_site", beside: "_config.yml _quarto.yml *eleventy*" },
  { is: "reports", names: "tmp/pids tmp/screenshots tmp/capybara storage/framework/sessions" },
  { is: "reports", names: "tmp/storage spec/reports test/reports", tool: "rails rspec minitest" },
  { is: "reports", names: "storage/framework/testing storage/debugbar tests/Browser/screenshots" },
  { is: "output", names: "public/assets public/vite public/vite-*", tool: "rails" },
  { is: "output", names: "pkg", beside: "*.gemspec" },
  // Elixir, Erlang, Haskell, OCaml, Elm and R
  { is: "packages", names: "deps", beside: "mix.exs" },
  { is: "output", names: "_build", beside: "mix.exs rebar.config dune-project" },
  { is: "reports", names: "cover", beside: "mix.exs" },
  { is: "output", names: "doc", tool: "ex_doc yard" },
  { is: "output", names: "priv/static/assets priv/plts", tool: "phoenix dialyxir" },
  { is: "cache", names: ".elixir_ls dist-newstyle .stack-work elm-stuff" },
  { is: "packages", names: "renv/library _opam" },
  // Infrastructure, and static sites
  { is: "output", names: ".terraform cdk.out .serverless .aws-sam" },
  { is: "output", names: "public", beside: "hugo.toml hugo.yaml .hugo_build.lock" },
  { is: "output", names: "resources/_gen" },
  // Any stack
  { is: "output", names: "dist build", beside: PROJECT },
  { is: "reports", names: "coverage .cache", beside: ANY_PROJECT },
  { is: "reports", names: "coverage", holds: "lcov.info lcov-report coverage-final.json" },
  { is: "editor", names: ".vs .settings .direnv .ruby-lsp .scannerwork" },
  // A folder of any name, which a tool has signed or was told to write
  { is: "packages", names: "*", holds: "pyvenv.cfg", groups: /^src$/ },
  {
    is: "output",
    names: "*",
    holds: `CACHEDIR.TAG .buildinfo created.rid _next _expo *_bg.wasm *.runtimeconfig.json
      output-metadata.json builder-debug.yml`,
  },
  {
    is: "reports",
    names: "*",
    holds: "lcov-report coverage_html*.js .last-run.json .resultset.json",
  },
  { is: "output", names: "*", setting: "outDir outdir out-dir declarationDir distDir site_dir" },
  {
    is: "reports",
    names: "*",
    setting: "coverageDirectory reportsDirectory outputFolder alluredir results-directory",
  },
];

/** What tools keep within a folder of those above, and nowhere else. */
export const INNER_FOLDER_RULES: readonly FolderRule[] = [
  { is: "packages", names: "node_modules", groups: /^@/ },
  { is: "packages", names: "site-packages _deps .terraform/modules" },
  { is: "internal", names: ".terraform/providers .build/checkouts .build/repositories" },
  { is: "internal", names: "SourcePackages .fingerprint debug/incremental release/incremental" },
  { is: "internal", names: "Library/PackageCache Library/Artifacts Library/Bee" },
  { is: "internal", names: "debug/build/*/out release/build/*/out _internal/*" },
  { is: "cache", names: "cache caches .cache XCBuildData *.noindex intermediates kotlin" },
];

/** The first rule that fits decides. */
export const FILE_RULES: readonly FileRule[] = [
  { is: "rebuildable", names: ".DS_Store Thumbs.db *.pyc *.pyo *.tsbuildinfo *.class" },
  {
    is: "rebuildable",
    names: ".eslintcache .stylelintcache .phpunit.result.cache .php-cs-fixer.cache",
  },
  { is: "rebuildable", names: ".pnp.cjs .pnp.loader.mjs .yarn/install-state.gz next-env.d.ts" },
  { is: "rebuildable", names: ".flutter-plugins .flutter-plugins-dependencies .packages" },
  { is: "rebuildable", names: "expo-env.d.ts .dmypy.json .pdm-python" },
  // Litter and not rebuildable, because one may have been put there by hand.
  {
    is: "litter",
    names: "*.o *.a *.so *.dylib *.dll *.pyd *.lo *.la *.gch *.pch *.hi *.beam",
  },
  { is: "litter", names: "*.d", beside: "*.o" },
  // Elsewhere it may be a protein's structure.
  { is: "litter", names: "*.pdb", beside: "*.exe *.dll *.pyd *.lib" },
  { is: "litter", names: "CMakeCache.txt cmake_install.cmake CTestTestfile.cmake config.status" },
  { is: "litter", names: "Makefile", beside: "CMakeCache.txt config.status" },
  { is: "litter", names: "compile_commands.json .ninja_deps .ninja_log .hugo_build.lock" },
  {
    is: "litter",
    names: "GeneratedPluginRegistrant.* Generated.xcconfig flutter_export_environment.sh",
  },
  {
    is: "litter",
    names: "Cargo.lock package-lock.json yarn.lock composer.lock Gemfile.lock pubspec.lock",
  },
  { is: "litter", names: "Package.resolved .terraform.lock.hcl go.work.sum" },
  { is: "litter", names: "*.csproj *.sln", beside: "ProjectSettings" },
  {
    is: "litter",
    names: "*.aux *.bbl *.blg *.fls *.fdb_latexmk *.synctex.gz *.toc *.out",
    beside: "*.tex",
  },
  // Logs, and what is left of a run
  {
    is: "litter",
    names: "*.log *.log.#* *.log.gz nohup.out *.pid erl_crash.dump *.stackdump .byebug_history",
  },
  { is: "litter", names: "tmp/local_secret.txt tmp/development_secret.txt tmp/restart.txt" },
  { is: "litter", names: "celerybeat-schedule .Rhistory spec/examples.txt .rspec_status" },
  // Coverage and test results
  {
    is: "litter",
    names: ".coverage .coverage.* cover.out *.coverprofile *.lcov lcov.info",
  },
  { is: "litter", names: "coverage.out coverage.txt coverage.xml coverage.html coverage.json" },
  { is: "litter", names: "*.gcda *.gcno *.gcov *.profraw junit.xml nosetests.xml" },
  {
    is: "litter",
    names: "*.trx *.sarif *.binlog *.cpuprofile *.prof *.pprof perf.data perf.data.old",
  },
  {
    is: "litter",
    names: "tarpaulin-report.* flamegraph.svg *.snap.new *.pending-snap .mutmut-cache",
  },
  { is: "litter", names: "report.html assets/style.css", tool: "pytest-html" },
  { is: "litter", names: "stats.html", tool: "rollup-plugin-visualizer" },
  { is: "litter", names: "db/test.sqlite3* storage/test.sqlite3*", tool: "rails", isCertain: true },
  // What release tools and generators write
  { is: "litter", names: "*.whl *.gem *.nupkg *.snupkg *.vsix *.apk *.aab *.ipa *.tfplan" },
  {
    is: "litter",
    names: "*-#*.#*.#*.tgz *-#*.#*.#*.tar",
    beside: "package.json mix.exs Chart.yaml",
  },
  {
    is: "litter",
    names: "pom.xml.*Backup release.properties dependency-reduced-pom.xml .flattened-pom.xml",
  },
  { is: "litter", names: "fastlane/report.xml fastlane/README.md fastlane/Preview.html" },
  { is: "litter", names: "_version.py", begins: /generated by (setuptools.scm|vcs.versioning)/ },
  {
    is: "litter",
    names: "*.g.dart *.freezed.dart *.mocks.dart",
    begins: /GENERATED CODE|Mocks generated/,
  },
  // Editors' state, and where this machine keeps its tools
  {
    is: "litter",
    names: ".idea/**.xml .idea/**.ser .idea/**.meta .idea/**.name .idea/**.gitignore",
  },
  {
    is: "litter",
    names: "*.iml *.iws *.suo *.csproj.user *.DotSettings.user *.xcuserstate desktop.ini",
  },
  { is: "litter", names: ".vscode/settings.json .vscode/extensions.json .project .classpath" },
  { is: "litter", names: ".python-version .ruby-version .terraform/environment" },
  { is: "litter", names: "local.properties", text: namesOnlyTools },
  { is: "litter", names: ".terraform/terraform.tfstate", text: namesOnlyBackend },
  ...localSettingsFiles().map((file) => ({
    is: "litter" as const,
    names: file.path,
    text: file.holdsOnlyAnswers,
  })),
  // Results of tests, whatever they were called: JUnit, Cobertura, Clover, JaCoCo, Go and LCOV.
  { is: "litter", names: "*.xml", begins: /<(testsuites?|coverage|CoverageSession)[\s>]|JACOCO/ },
  {
    is: "litter",
    names: "*.out *.txt *.cov *.info",
    begins: /^(mode: (set|count|atomic)\s|TN:.*\s+SF:)/,
  },
];

/** Android Studio writes its SDK's path into this file, and people add their keys. */
function namesOnlyTools(text: string): boolean {
  return text.split("\n").every((line) => /^\s*($|#|(sdk|ndk|cmake)\.dir\b|flutter\.)/.test(line));
}

/** `terraform init` notes here where the state is kept. Real state has resources. */
function namesOnlyBackend(text: string): boolean {
  return text.includes('"backend"') && !/"resources":\s*[[{]\s*[{"]/.test(text);
}
