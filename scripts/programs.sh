#!/bin/sh
# Provide the named programs for the tests, or fail saying how to get them.
set -eu
PATH="$PATH:/usr/sbin"
debian="" fedora="" homebrew=""
need() { debian="$debian $1" fedora="$fedora $2" homebrew="$homebrew $3"; }
for program in "$@"; do
  command -v "$program" >/dev/null && continue
  case $program in
    chromedriver) need "chromium chromium-driver" "chromium chromedriver" "google-chrome chromedriver" ;;
    redis-server) need redis-server redis redis ;;
    *) need "$program" "$program" "$program" ;;
  esac
done
[ -z "$debian" ] && exit 0

if command -v apt-get >/dev/null; then
  [ "$(id -u)" = 0 ] && sudo="" || sudo="sudo -n"
  echo "Installing$debian"
  # Debian starts a server when it installs it. The tests start their own, so those are turned off again.
  if $sudo apt-get update -qq && $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $debian >/dev/null; then
    for name in $debian; do
      case $name in nginx | redis-server) $sudo systemctl disable --now "$name" >/dev/null 2>&1 || true ;; esac
    done
    exit 0
  fi
fi
cat >&2 <<HELP
Some programs are missing. Install them, and try again:
  Debian:  sudo apt-get install$debian
  Fedora:  sudo dnf install$fedora
  macOS:   brew install$homebrew
HELP
exit 1
