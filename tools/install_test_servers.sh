#!/bin/sh
# Installs what the full tests and the benchmarks start or read, on Debian or Ubuntu. It needs root or sudo.
# Its arguments are further packages.
set -eu
cd "$(dirname "$0")/.."

packages="clamav-daemon libreoffice-calc libreoffice-impress libreoffice-writer poppler-utils python3.11-doc"
packages="$packages fonts-crosextra-caladea fonts-crosextra-carlito fonts-liberation tesseract-ocr tesseract-ocr-rus $*"
packages="$packages mariadb-server openssh-sftp-server php-cli php-mysql wordpress wordpress-theme-twentytwentythree"
ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || packages="$packages postgresql"
if ! dpkg -s $packages >/dev/null 2>&1; then
    sudo=$([ "$(id -u)" = 0 ] || echo sudo)
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $packages >/dev/null
fi

if ! command -v rclone >/dev/null && [ ! -x .cache/rclone/bin/rclone ]; then
    command -v micromamba >/dev/null || {
        echo "The tests of remote folders need a recent rclone. Install it, or micromamba to have it installed." >&2
        exit 1
    }
    micromamba create --quiet --yes --prefix "$PWD/.cache/rclone" --override-channels --channel conda-forge rclone
fi

if ! command -v weed >/dev/null && [ ! -x .cache/seaweedfs/bin/weed ]; then
    command -v micromamba >/dev/null || {
        echo "The S3 tests need SeaweedFS. Install it (the command is weed), or micromamba to have it installed." >&2
        exit 1
    }
    micromamba create --quiet --yes --prefix "$PWD/.cache/seaweedfs" --override-channels --channel conda-forge seaweedfs
fi
