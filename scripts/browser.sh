#!/bin/sh
# Provide Chromium and its driver for the browser tests, or fail saying how to get them.
set -eu
command -v chromedriver >/dev/null && exit 0
if command -v apt-get >/dev/null; then
  [ "$(id -u)" = 0 ] && sudo="" || sudo="sudo -n"
  $sudo apt-get update -qq && $sudo apt-get install -y -qq chromium chromium-driver >/dev/null && exit 0
fi
cat >&2 <<'HELP'
The browser tests need Chromium (or Chrome) and a matching chromedriver on PATH.
  Debian:  sudo apt-get install chromium chromium-driver
  Fedora:  sudo dnf install chromium chromedriver
  macOS:   brew install --cask google-chrome chromedriver
HELP
exit 1
