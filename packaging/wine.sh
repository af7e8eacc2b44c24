#!/usr/bin/env bash
# Builds the Windows program from HEAD under Wine, then installs, self-tests and uninstalls it there.
#
#   packaging/wine.sh FOLDER
#
# Run it as root on Debian, with debootstrap, nsis, zip, xvfb, uv and micromamba. FOLDER keeps Wine and Windows' Python
# between runs (2 GB), and gets the results in FOLDER/dist.
set -euo pipefail
work=$(realpath -m "${1:?Name a folder outside the checkout.}")
root=$work/root
checkout=$(dirname "$0")/..
installed='C:\users\root\AppData\Local\Programs\Mixwright'

# Debian 13's Wine 10 in a folder of its own: Wine 8 crashes in Qt, and lacks a library that calamine needs.
inside() {
    # shellcheck disable=SC2016
    unshare --mount sh -c 'for d in proc sys dev tmp/.X11-unix; do mkdir -p "$0/$d" && mount --rbind "/$d" "$0/$d"; done
                           exec chroot "$0" "$@"' "$root" \
        env -i --chdir=/source HOME=/root USER=root PATH=/usr/bin LANG=C.UTF-8 DISPLAY="$DISPLAY" WINEDEBUG=-all \
        WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=;ucrtbase=n,b' "$@" </dev/null 2>&1 | cat
}

set_up() {
    [[ -L $root/usr/bin/wine ]] || debootstrap --variant=minbase --include=wine,wine64,fonts-liberation trixie "$root"
    [[ -f $root/python/python.exe ]] ||
        micromamba create --yes --prefix "$root/python" --platform win-64 --channel conda-forge python=3.11
    rm -rf "$root/source" && mkdir "$root/source"
    git -C "$checkout" archive HEAD | tar -x -C "$root/source"
    uv pip sync --target "$root/python/Lib/site-packages" --python-platform x86_64-pc-windows-msvc \
        --python-version 3.11 "$root/source/packaging/requirements.txt"
    if [[ ! -d $root/root/.wine ]]; then
        inside wineboot --init
        inside wineserver --wait
        # numpy calls functions that Wine's own C runtime lacks, and every Windows since 10 has.
        cp --remove-destination "$root/python/ucrtbase.dll" "$root/root/.wine/drive_c/windows/system32"
    fi
}

build() {
    inside WINEPATH='Z:\python;Z:\python\Library\bin' wine /python/python.exe packaging/build.py --folder-only
    makensis -V2 '-XTarget amd64-unicode' "$root/source/packaging/installer.nsi"  # this Wine runs no 32-bit program
    setup=$(basename "$root"/source/dist/*-setup.exe)
    (cd "$root/source/dist" && zip -qr "${setup%-setup.exe}-portable.zip" Mixwright)
}

install_and_test() {
    local program=$root/root/.wine/drive_c/users/root/AppData/Local/Programs/Mixwright
    local shortcut=$program/../../../Roaming/Microsoft/Windows/Start\ Menu/Programs/Mixwright.lnk
    shortcut=$(realpath -m "$shortcut")
    inside wine "dist/$setup" /S
    test -f "$shortcut"
    inside wine reg query 'HKCU\Software\Classes\.mxw' /ve | grep Mixwright.Study
    inside wine "$installed\\mixwright-cli.exe" --version
    inside wine "$installed\\Mixwright.exe" self-test
    inside wine "$installed\\Uninstall.exe" /S
    inside wineserver --wait
    test ! -e "$program"
    test ! -e "$shortcut"
    if inside wine reg query 'HKCU\Software' /s | grep 'Mixwright\.Study\|Uninstall.Mixwright'; then false; fi
}

mkdir -p "$work/dist"
rm -f "$work/display" && mkfifo "$work/display"
Xvfb -displayfd 3 -screen 0 1366x768x24 3>"$work/display" &
trap 'kill $!' EXIT
DISPLAY=:$(head -n 1 "$work/display")
set_up
build
install_and_test
cp "$root"/source/dist/Mixwright-* "$work/dist"
echo "Built, installed, self-tested and uninstalled. The downloads are in $work/dist."
