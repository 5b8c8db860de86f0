/**
 * What an editor and docs/reference/files.md say of a key, by its path. Lists are passed through: `sources.url` is that
 * of each source. A key without a line of its own must be named in its parent's.
 */

const capture = {
  schedule: "When a server captures, as a cron expression.",
  delay: "The pause between requests to one host. Default: 1s.",
  maxPages: "The most pages of one listing. Default: 20.",
  timeout: "The limit for one request. Default: 30s.",
  maxSize: "The limit for one page, unpacked. Default: 20mb.",
  minFree: "A capture stops when the store's disk has less room. Default: 256mb.",
  retries: "How often a network fault or a passing error status is tried again. Default: 2.",
  robots: "Whether robots.txt is obeyed. Turn it off only with the site's consent. Default: true.",
  unpack: "Whether a gzip or MHTML page is stored as the document inside. Default: true.",
  headers: "Request headers. Read secrets with `${NAME}`.",
};

const drift = {
  expect: "A JSON Schema for one record. A capture with a record that breaks it is drift.",
  ignoreDrift: "Fields whose values are not held against their past.",
};

const under = (parent: string, keys: Record<string, string>) =>
  Object.fromEntries(Object.entries(keys).map(([key, text]) => [`${parent}.${key}`, text]));

const probes = {
  guards: "Rules about the structure of code, each with an optional `reason`.",
  ...under("guards", {
    files: "Globs or folders. `!glob` leaves files out.",
    symbol: "A name, such as `state.crisis`, that only the functions of `onlyIn` may use.",
    onlyIn: "Functions, as `open`, `Vault.open` or `(top level)`.",
    call: "A function that must be called on every path to a call of `before`.",
    before: "Without it, each function of `in` must make the call somewhere.",
    in: "Holds only these functions to `call`.",
    forbid: "`wall-clock` or `randomness`, except in `onlyIn`.",
  }),
  faults:
    "Faults of your own to plant. Each has an `id`, and a `patch` or else a `file` with text to `find` once and `replace`.",
};

export const descriptions: Record<string, Record<string, string>> = {
  config: {
    name: "Stands in every alert and page title, to tell deployments apart.",
    timezone: "Required. The IANA zone of parsers and schedules, such as Asia/Seoul.",
    store: "The folder for snapshots and past sweeps.",
    parser: "How to get and call your parser.",
    ...under("parser", {
      repo: "The parser's folder, or a git URL, in which `//` starts a subfolder.",
      adapter: "The JavaScript or TypeScript file that calls the parser.",
      command: "In place of `adapter`, for Python and other languages.",
      key: "The fields that identify a record on a page.",
      install: 'Installs a build\'s dependencies. The default follows the lockfile, and "" installs nothing.',
      build: "A command to run after the install.",
      env: "The variables that a build gets on a server, by name, besides those that the config reads.",
      include: "Globs of the files that are parser code. Default: all source but tests and the adapter.",
      notSwept:
        "Code that the scrape does not run: a glob, or a `file` and a `function` in it. A change there that no page " +
        "runs is listed, and stops nothing.",
      isolated:
        "Production starts afresh for each source, so the sweep need not try the sources together in one process.",
      timeout: "The limit for parsing one page.",
      memory: "The limit for one parser process.",
    }),
    compare: "Rules that loosen the comparison. A field covers what is nested under it.",
    ...under("compare", {
      ignore: "Fields that are not compared.",
      ignoreParams: "For each field that holds a URL, the query parameters that are not compared.",
      tolerance: "For each numeric field, the largest difference that is no change.",
      order: "Whether the order of records is compared.",
    }),
    whatIf: "How many made-up pages a sweep may try. A page over 100 KB counts for several. 0 turns a kind off.",
    "whatIf.moments": "Real pages at other dates and times. Moving their own dates too may take half as many again.",
    "whatIf.variations": "Edited copies of pages, for each of up to four changed files.",
    capture: "Defaults for all sources.",
    ...under("capture", capture),
    ...drift,
    keep: "How many `daily` and `monthly` captures stay, besides the latest. Without it, no page is deleted.",
    sources: "The listings to watch, or the path of a module whose default export returns them.",
    ...under("sources", {
      ...capture,
      ...drift,
      id: "Required. Letters, digits, `.`, `_` and `-`.",
      url: "The listing's first page. It may hold `{page}`, `{offset:40}`, `{cursor}`, `{date}` and `${NAME}`.",
      run: "In place of `url`: a shell line that runs your scraper as it is. Its `timeout` is for the whole run, 10m by default.",
      hosts: "What `run` may reach while it is recorded. A host covers those beneath it.",
      records: "Which outputs of `run` count: files, globs, `FILE#PART`, `stdout` or hosts. Default: all.",
      env: "The variables that `run` gets. A value may hold `${NAME}`.",
      stopWhenIdle: "For a `run` that never ends: it is stopped once it has asked for no page for this long.",
      timezone: "In place of the config's.",
      method: "Default: GET, or POST with a body.",
      body: "Text is sent as a form, or as JSON if it starts like JSON. A mapping or a list is sent as JSON.",
      next: "The link to the next page, or its cursor: a CSS selector or a JSONPath.",
      mustMatch: "A CSS selector or JSONPath. A page without it is quarantined.",
      encoding: "Overrides the encoding that the page declares.",
      render: "Captures the page in Chromium. `true` will do.",
      "render.waitFor": "A selector. The page is quarantined if it does not appear.",
      "render.scroll": "How often to scroll while the page grows. `true` is 20.",
      "render.click": "A selector that leads to the next page.",
      params: "Facts about the page, which the adapter gets as `page.params`.",
      files: "Saved pages that each sweep reads in place. Their `params` add to the source's.",
      "files.path": "A glob. One that matches nothing is an error.",
      "files.url": "The page's URL. `{name}` is the file's name without its extension.",
      "files.at": "The parser's clock on these pages. Default: 2026-01-01T12:00.",
      responses:
        "Answers to the parser's own requests. Each has a `url`, in which `*` is any text, and a `file`, a `body` or " +
        "`refuse`. `method`, `status` and `headers` are optional.",
      record: "Whether a capture runs the promoted parser, and stores the answers to its requests.",
      allowEmpty: "Whether this listing may have no records.",
      retired: "Why this source is no longer captured or swept.",
    }),
    sweeps: "A server's sweeps, each with a `name`.",
    ...under("sweeps", {
      schedule: "A cron expression. Without one, it runs only on request.",
      onPush: "Whether it also runs whenever its candidate moves.",
      capture: "Whether every source is captured first.",
      baseline: "The build to promote at the first start. It is not read after that.",
      candidate: "Required. The build to sweep, such as `main`.",
      promote: "`auto`, the default, releases a pass. `manual` waits for a person.",
    }),
    repair: "Your coding agent, which mends the parser when a site changes.",
    ...under("repair", {
      command: "Required. A shell line. It runs in a scratch clone, with its task on stdin.",
      timeout: "The limit for each of its three tries.",
      env: "The names of the variables that it gets, such as its API key. It gets no others but basic ones, such as PATH and HOME.",
    }),
    release: "Where each release and rollback goes.",
    "release.ref": "A branch or full ref of `parser.repo`, which is moved to the released commit.",
    "release.webhook": "A URL to which each release is posted.",
    server: "The daemon's `host` (127.0.0.1) and `port` (7340), and the `publicUrl` for links in alerts.",
    golden: "The golden set's `file` (golden/golden.yaml), and a `schedule` on which a server scores it.",
    audit: "The audit's settings.",
    ...under("audit", {
      schedule: "When a server audits the promoted build.",
      skip: "Sources that no person can read, such as JSON.",
      ignore: "Titles and headings of lists, as globs, that the parser leaves out or adds on purpose.",
      fields:
        "Your records' names for `title`, `start`, `end`, `price` and `soldOut`, which may be a `field` with the values " +
        "that it `is`. `false` leaves one unchecked.",
      soldOutWords: "More words that mean sold out.",
      reader: "Lists the items: `layout` (the default), `model` or `file`.",
      second: "Checks the first reader: `ocr` (the default), or another of those.",
      sample: "How many agreements the second reader checks on each page.",
      maxPages: "Of each source.",
      languages: "Tesseract's. Default: kor and eng.",
      model: "The `url` and `name` of a vision model, with `maxCalls` (50 an audit) and `timeout` (2m).",
      readings: "The file for the reader `file`.",
    }),
    ...probes,
  },
  probes,
  intents: {
    intents: "The changes that you want.",
    ...under("intents", {
      id: "Required. Once the baseline holds this id too, the intent is spent.",
      reason: "Required. Why these changes are wanted.",
      sources: "Globs of the sources that it covers.",
      where: "A matcher for each of some fields of the old record, or of the new one if it was added.",
      kind:
        "`changed` (the default); `added` or `removed`, whose value is the record; `failed` or `recovered`, whose value is " +
        "text such as `37 records`; `reordered`, `request`, `layout`, `reverted`, `sourceAdded`, `sourceRemoved` or `redesigned`.",
      field: "The fields that may change, such as `variants[].price`.",
      nested: "`false` leaves out what is nested under `field`.",
      from: "A matcher for the old value.",
      to: "A matcher for the new value.",
      by: "The difference: a number, or a duration such as +1h.",
      shape:
        "`renamed`, `swapped`, `fieldAdded`, `fieldRemoved`, `emptied`, `filled`, `type`, `whitespace`, `unicode`, " +
        "`letterCase`, or `value` for any other.",
      count: "How many distinct records must match: a number, or `min` and `max`. A partial sweep checks only `max`.",
      asOf: "Only snapshots up to this time are counted. Later matches are covered up to twice the share that their source had by then, plus one.",
    }),
    approvals: "Written by `sweepgate accept`. Do not edit them.",
    unexercised: "Changed code that no page can run: a `file`, optionally its `function`, and a `reason`.",
  },
  golden: {
    evalNow: "The parser's clock, for cases without a `now` of their own.",
    cases:
      "Each has an `id`, and may have a `note`. `url`, `params`, `now`, `status`, `headers` and `encoding` are what the " +
      "parser is told of its page.",
    ...under("cases", {
      page: "A saved page. The path starts at this file's folder.",
      text: "In place of `page`, for a made-up case.",
      source: "The source whose settings apply.",
      responses:
        "Answers to the parser's requests: `url`, `file`, and optionally `method`, `requestBody`, `status`, `headers`.",
      record: "The fields that pick one record. Leave it out where the page gives one.",
      expect: "The true values, which need not be what the parser gives today.",
      absent: "The parser must not return this record.",
      knownFailure: "Why the parser fails this case today. It still counts against accuracy.",
      retired: "Why it no longer runs.",
      labelledBy: "`model` marks a model's reading, which never decides a sweep.",
      repins: "Each correction's `reason`, and what the label `was`.",
    }),
  },
  readings: {
    by: "`person`, or by default `model`.",
    pages: "What was read: each page's `source`, its number as `page`, and its `items`.",
    "pages.items": "Each is a `title`, optionally with `soldOut`, `period` and `price`.",
  },
};
