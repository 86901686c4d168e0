#!/usr/bin/env bash
# Runs pytest on a Windows Python under Wine: `make test-windows`. Needs x86-64 Debian, root and micromamba.
# All that it sets up is kept in one folder, the first argument. The other arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
mkdir -p "$1"
kept=$(realpath "$1")
shift
debian=$kept/debian c=$kept/debian/wine/drive_c
exec {lock}>"$kept/lock"
flock "$lock"

# Runs a Windows program in C:\src. Whatever it leaves running ends with its process namespace.
windows() {
    env -i PATH=/usr/sbin:/usr/bin HOME=/root LANG=C.UTF-8 DSH_TELEMETRY_DISABLED=1 WINEPREFIX=/wine \
        WINEPATH='C:\git' WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml=;winemenubuilder.exe=d;winedbg.exe=d" \
        unshare --pid --kill-child --root="$debian" --wd=/wine/drive_c/src --mount-proc bash -c '
            { wineserver -p; wineboot; } >/dev/null 2>&1
            wine "$@"; status=$?
            wineserver -k; exit $status' - "$@" </dev/null 2>&1 | cat
}

if [[ ! -e $kept/debian.done ]]; then
    command -v debootstrap >/dev/null || { apt-get update -qq && apt-get install -y -qq debootstrap; }
    rm -rf "$debian" "$kept"/*.done
    # The Wine of Debian 12 is too old for DSH, pydantic and watchfiles.
    debootstrap --variant=minbase --include=wine,wine64 trixie "$debian"
    touch "$kept/debian.done"
fi

rm -rf "$c/src" "$c/t"
mkdir -p "$c/src"
git ls-files -z --cached --others --exclude-standard | tar -c --null --ignore-failed-read -T - | tar -x -C "$c/src"

if [[ ! -e $kept/python.done ]]; then
    rm -rf "$c/python"
    micromamba create -qy --platform win-64 -p "$c/python" -c conda-forge --override-channels python=3.11
    rm -rf "$c/python/lib" # a Linux-style folder, which hides Lib
    touch "$kept/python.done"
fi

if ! cat pyproject.toml constraints.txt | cmp -s - "$kept/packages.done"; then
    # pip judges markers by the system that it runs on, so what only Windows needs is named.
    "${PYTHON:-python3}" -m pip download --quiet --platform win_amd64 --python-version 3.11 --only-binary=:all: \
        --constraint constraints.txt --dest "$c/wheels" ".[dsh,dev]" hatchling editables colorama pywin32 tzdata
    windows 'C:\python\python.exe' -m venv --clear 'C:\venv'
    windows 'C:\venv\Scripts\python.exe' -m pip install --quiet --no-index --find-links 'C:\wheels' \
        --constraint constraints.txt --editable ".[dsh,dev]"
    cat pyproject.toml constraints.txt >"$kept/packages.done"
fi

# Windows offers each drive as a share, and Wine looks for shares here.
mkdir -p "$c/../dosdevices/unc/localhost"
ln -sfn ../../../drive_c "$c/../dosdevices/unc/localhost/c\$"

windows 'C:\venv\Scripts\python.exe' -m pytest --basetemp 'C:\t' -o 'cache_dir=C:\pytest' "$@"
