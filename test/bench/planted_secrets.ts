// Secrets as people leave them in files, for measuring misses. They are model-written, and
// are never used for tuning: a case that leads to a change of a rule moves to the tests.

import { randomText } from "../support/secrets.ts";

const b62 = (length) => randomText(length);
const hex = (length) => randomText(length, "0123456789abcdef");
const uuid = () => [8, 4, 4, 4, 12].map(hex).join("-");
const key = () => [b62(32), hex(32), hex(40), b62(20), btoa(b62(32)), uuid()];
const password = () => [b62(12), b62(20), `${b62(7)}!${b62(6)}#`, "Maple" + "Harbor" + "1987!"];

const KEYS = [
  `app.config["SECRET_KEY"] = "@"`,
  `client = Client(api_key='@', timeout=3)`,
  `TOKEN = os.getenv("BOT_TOKEN", "@")`,
  `headers = {"X-Api-Key": "@"}`,
  `const secret = process.env.JWT_SECRET || '@';`,
  `export const MAPS_API_KEY =\n  "@";`,
  `jwt.sign(payload, "@")`,
  `private static final String CLIENT_SECRET = "@";`,
  `val authToken: String = "@"`,
  `var apiToken string = "@"`,
  `req.Header.Set("Authorization", "Token @")`,
  `const API_KEY: &'static str = "@";`,
  `#define CLOUD_TOKEN "@"`,
  `static const char api_key[] = "@";`,
  `define('AUTH_KEY', '@');`,
  `'consumer_secret' => '@',`,
  `config.secret_key_base = "@"`,
  `let appSecret = "@"`,
  `api_key <- "@"`,
  `$env:DEPLOY_TOKEN = "@"`,
  `export DD_API_KEY=@`,
  `ENV SENTRY_AUTH_TOKEN @`,
  `curl -H "x-api-key: @" https://api.invalid/v1`,
  `fetch("https://api.invalid/v1?apikey=@&q=1")`,
  `    webhook_secret: @`,
  `- name: API_TOKEN\n  value: "@"`,
  `access_token = "@"`,
  `"ClientSecret": "@",`,
  `<add key="ApiKey" value="@" />`,
  `<string name="service_api_key">@</string>`,
  `<key>APIKey</key>\n<string>@</string>`,
  `variable "api_token" {\n  default = "@"\n}`,
  `"source": ["api_key = \\"@\\"\\n"]`,
  `//registry.invalid/:_authToken=@`,
];

const PASSWORDS = [
  `conn = connect(host="db", user="app", password="@")`,
  `spring.datasource.password=@`,
  `      POSTGRES_PASSWORD: @`,
  `Server=db;User Id=sa;Password=@;`,
  `dataSource.setPassword("@");`,
  `storePassword '@'`,
  `CREATE USER app WITH PASSWORD '@';`,
  `redis://:@\u0040cache.internal:6379`,
  `smtp.login("me", "@")`,
  `mysqldump --password=@ app`,
  `auth: { user: "me", pass: "@" }`,
];

const tokens = () => [
  `ghs_${b62(36)}`,
  `github_pat_${b62(22)}_${b62(59)}`,
  `glpat-${b62(20)}`,
  `AKIA${b62(16).toUpperCase()}`,
  `sk-ant-oat01-${b62(95)}`,
  `sk-proj-${b62(74)}T3BlbkFJ${b62(74)}`,
  `sk_live_${b62(99)}`,
  `xoxb-${randomText(12, "123456789")}-${randomText(13, "123456789")}-${b62(24)}`,
  `AIza${b62(35)}`,
  `npm_${b62(36)}`,
  `gsk_${b62(52)}`,
  `shpat_${hex(32)}`,
  `dckr_pat_${b62(27)}`,
  `lin_api_${b62(40)}`,
  `dop_v1_${hex(64)}`,
  `${randomText(10, "123456789")}:AA${b62(33)}`,
];

const TOKEN_PLACES = [`connect("@")`, `"text": "Using\\n@\\n"`, `KEY=@`];

const plant = (places, values) =>
  places.flatMap((place) => values().map((value) => place.replace("@", () => value)));

export const PLANTED = {
  keys: plant(KEYS, key),
  passwords: plant(PASSWORDS, password),
  "vendors' tokens": plant(TOKEN_PLACES, tokens),
};
