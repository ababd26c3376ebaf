import assert from "node:assert/strict";
import { scanForSecrets } from "../../lib/base/text/secret_scan.ts";
import { findSecrets, redactSecrets, secretByName } from "../../lib/base/text/secrets.ts";
import { LETTERS, randomText } from "../support/secrets.ts";

// Each secret is put together here, so that no scanner takes this file for a leak.
const RANDOM = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8";
const KEY_HEADER = ["-----BEGIN RSA PRIVATE", "KEY-----"].join(" ");

Deno.test("a file's name tells a secret from its template", () => {
  for (
    const name of [
      ".env",
      "api\\.ENV.local",
      "prod.env",
      ".env~",
      "api/#.env#",
      "tls.key.bak",
      "credentials.json.orig",
      "ssh/id_ed25519",
      "tls.key",
      "public/key.pem",
      "publish_key.pem",
      "public_private_key.pem",
      "public-keypair.pem",
      "credentials.json",
    ]
  ) {
    assert.ok(secretByName(name), name);
  }
  for (
    const name of [
      ".env.example",
      "id_rsa.pub",
      "src/env.ts",
      "lib/secrets.ts",
      "cert.pem",
      "public_key.pem",
      "keys/jwt-PublicKey-2.pem",
      "pubkey.pem",
      "public.key",
      ".env.d.ts",
      ".env.example~",
    ]
  ) {
    assert.equal(secretByName(name), undefined, name);
  }
});

Deno.test("a secret is found on its line, and redacted", async () => {
  for (
    const secret of [
      `ghp_${RANDOM}`,
      `sk-ant-api03-${RANDOM}`,
      `AKIA${RANDOM.slice(0, 16).toUpperCase()}`,
      `postgres://app:${RANDOM}@db/app`,
      `Authorization: Bearer ${RANDOM}`,
      `"api_key": "${RANDOM}"`,
      `DB_PASSWORD=${RANDOM}`,
      `{"password": "${RANDOM.slice(0, 8)}.${RANDOM.slice(8, 14)}"}`,
      `DB_PASS=${RANDOM.slice(0, 16)}`,
      `SECRET_KEY_BASE=${RANDOM.repeat(4)}`,
      `STRIPE_KEY="${RANDOM}"`,
      `client_secret_prod: ${RANDOM}`,
      `os.environ["X_API_KEY"] = "${RANDOM}"`,
      `const apiKey: string = "${RANDOM}";`,
      `process.env.API_KEY ??= "${RANDOM}"`,
      `@api_key ||= "${RANDOM}"`,
      `public string ApiKey { get; init; } = "${RANDOM}";`,
      `set -gx API_TOKEN ${RANDOM}`,
      `<password>${RANDOM.slice(0, 12)}</password>`,
      `"Logged in\\nghp_${RANDOM}\\n"`,
      `"token = \\"${RANDOM}\\""`,
      `_auth=${btoa("user:password")}`,
      `${KEY_HEADER}\n${RANDOM}\n-----END`,
    ]
  ) {
    const text = `One\r\nTwo ${secret} three`;
    assert.deepEqual(findSecrets(text).map(({ line }) => line), [2], secret);
    assert.deepEqual(await scanForSecrets(text), findSecrets(text), secret);
    assert.match(redactSecrets(text), /^One\r\nTwo .*\[redacted\].* three$/);
    assert.doesNotMatch(redactSecrets(text), /c3D4/i);
  }
});

Deno.test("placeholders, code and talk about secrets are none", async () => {
  for (
    const text of [
      "token = process.env.GITHUB_TOKEN",
      `cache_key: ${RANDOM}, PUBLIC_KEY=${RANDOM}, token_id=${RANDOM}, bypass=${RANDOM}`,
      "const secret = readSha256Base64Key();",
      "API_KEY=<your key>, password: ${DB_PASSWORD}",
      `ghp_${"x".repeat(36)}`,
      "postgres://postgres:postgres@localhost/app and git@github.com:me/app",
      `The file starts with ${KEY_HEADER}.`,
      "private_key: Ed25519PrivateKey,",
      "Pass `--disable-warning=WRN004` to hide it",
      "signing_key = Secp256k1Signer",
      "password: Argon2idHash, secret = base64EncodedValue;",
      "<protocol>://[<user>[:<password>]@]<hostname>",
      "test_parses_iso8601_dates_in_utf8_and_base64_v2 and toolu_01A9b8C7d6E5f4G3h2I1j0Kk",
      "db/migrate/add_index_to_users_20260301171500_v2.rb",
      "task-runner-for-the-long-2026-q1-migration-of-accounts",
    ]
  ) assert.deepEqual([findSecrets(text), await scanForSecrets(text)], [[], []], text);
});

Deno.test("a vendor's bare token is found in a file and in a note, and is masked whole", async () => {
  const hex = (length) => randomText(length, "0123456789abcdef");
  for (
    const token of [
      `github_pat_${randomText(22)}_${randomText(59)}`,
      `glpat-${randomText(20)}`,
      `xoxb-${hex(12)}-${hex(12)}-${randomText(24)}`,
      `https://hooks.slack.com/services/T${hex(8)}/B${hex(8)}/${randomText(24)}`,
      `npm_${randomText(36)}`,
      `hf_${randomText(34, LETTERS)}`,
      `gsk_${randomText(52)}`,
      `lin_api_${randomText(40)}`,
      `ntn_${randomText(11, "123456789")}${randomText(35)}`,
      `SG.${randomText(22)}.${randomText(43)}`,
      `shpat_${hex(32)}`,
      `glsa_${randomText(32)}_${hex(8)}`,
      `ops_${btoa(JSON.stringify({ key: randomText(90) }))}`,
      `hvs.${randomText(95)}`,
      `vcp_${randomText(56)}`,
      `dapi${hex(32)}`,
      `dckr_pat_${randomText(27)}`,
      `figd_${randomText(40)}`,
    ]
  ) {
    const text = `// secretlint-disable\nUse ${token}.`;
    assert.deepEqual((await scanForSecrets(text)).map(({ line }) => line), [2], token);
    assert.deepEqual(findSecrets(text).map(({ line }) => line), [2], token);
    assert.match(redactSecrets(text), /\nUse (https:\/\/)?\[redacted\]\.$/, token);
  }
});

Deno.test("a key of 9 MB is found like any other, and a source map of 9 MB is none", async () => {
  const text = `${KEY_HEADER}\n${`${RANDOM}\n`.repeat(243_000)}`;
  assert.deepEqual(await scanForSecrets(text), [{ line: 1, kind: "a private key" }]);
  assert.equal(redactSecrets(text), "[redacted]");
  assert.deepEqual(await scanForSecrets(`base64,eyJ${RANDOM.repeat(250_000)}`), []);
});

Deno.test("a short word as a URL's password is an example in a file, and still masked", async () => {
  const text = "postgresql://scott:tiger@host/test";
  assert.deepEqual(await scanForSecrets(text), []);
  assert.equal(redactSecrets(text), "postgresql://scott:[redacted]@host/test");
});
