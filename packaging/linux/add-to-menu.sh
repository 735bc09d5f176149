#!/bin/sh
# Put GPDE in your desktop's menu. Run it again if you move this folder.
set -eu
here=$(dirname "$(readlink -f "$0")")
share=${XDG_DATA_HOME:-$HOME/.local/share}

mkdir -p "$share/applications" "$share/icons/hicolor/scalable/apps"
cp "$here/gpde.svg" "$share/icons/hicolor/scalable/apps/"
# A desktop entry escapes these signs twice over, and doubles a percent sign.
program=$(printf %s "$here/gpde" | sed 's/[\\"`$]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
{
    grep -v '^Exec=' "$here/gpde.desktop"
    printf 'Exec="%s"\n' "$program"
} >"$share/applications/gpde.desktop"
echo "GPDE is in the menu. To take it out, delete $share/applications/gpde.desktop"
