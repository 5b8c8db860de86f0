timezone: Asia/Seoul
parser:
  command: python3 -m sweepgate sweepgate.adapter.py
  install: "" # both builds use the packages of python3, or of the virtualenv that is active
  key: [id]
sources:
  - id: north-shop
    files: [{ path: "pages/*.html", url: "https://shop.example/events", at: 2026-08-05 }]
