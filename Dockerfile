# Use the version that your scraper runs on.
ARG NODE_VERSION=24

FROM node:${NODE_VERSION}-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && rm -r build && npm prune --omit=dev --ignore-scripts

FROM node:${NODE_VERSION}-bookworm-slim
# git fetches the parser. Chromium and the fonts are for `render` and `audit`, and Tesseract is for `audit`.
# iproute2 and OpenSSL close and answer a parser's network.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends \
    ca-certificates chromium fonts-noto-cjk git iproute2 openssh-client openssl tesseract-ocr tesseract-ocr-kor tini \
  && rm -rf /var/lib/apt/lists/*
# Corepack gives each build the pnpm or Yarn that it names. Node has none of its own from version 25.
RUN rm -f /usr/local/bin/yarn /usr/local/bin/yarnpkg \
  && { command -v corepack || npm install --global corepack; } \
  && corepack enable
COPY --from=build /app /app
# A new volume takes its owner from the folder that it covers.
RUN ln -s /app/dist/cli/main.js /usr/local/bin/sweepgate \
  && install -d -o node -g node /srv/sweepgate /srv/sweepgate/snapshots /var/cache/sweepgate /backups

USER node
WORKDIR /srv/sweepgate
ENV SWEEPGATE_STORE=/srv/sweepgate/snapshots SWEEPGATE_CACHE=/var/cache/sweepgate \
  COREPACK_HOME=/var/cache/sweepgate/corepack
EXPOSE 7340
# tini collects the processes that a killed parser or browser leaves behind.
ENTRYPOINT ["tini", "--", "sweepgate"]
CMD ["daemon", "--host", "0.0.0.0"]
