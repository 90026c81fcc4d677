#!/bin/sh
# Make a Debian image with Python, called $1, without an image registry. Needs root, debootstrap and buildah.
set -eu
root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
debootstrap --variant=minbase --include=python3,python3-venv,ca-certificates bookworm "$root" >/dev/null
rm "$root"/var/cache/apt/archives/*.deb
# pip in the image trusts what this machine trusts, which matters behind a proxy that inspects TLS.
cp /etc/ssl/certs/ca-certificates.crt "$root/etc/ssl/certs/"
printf '[global]\ncert = /etc/ssl/certs/ca-certificates.crt\n' >"$root/etc/pip.conf"
chmod 755 "$root"
container=$(buildah from scratch)
buildah add --quiet "$container" "$root" / >/dev/null
buildah config --env PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin --env LANG=C.UTF-8 "$container"
buildah commit --quiet --rm --format docker "$container" "$1" >/dev/null
