# Wine 10 in a Debian 13 root of its own: Go programs do not start under Debian 12's Wine 8.

wine_root=$cache/wine-10-root
wine_prefix=$cache/wine-10-prefix

build_wine_root() {
  local dir=$1 packages=(wine wine64 fonts-wine fonts-dejavu-core fonts-wqy-microhei locales libgl1 libgl1-mesa-dri
    libglx-mesa0 libxrandr2 libxi6 libxcursor1 libxfixes3 libxrender1 libxcomposite1 libxinerama1)
  say "installing Wine 10 (log: $dir.log)"
  apt_install mmdebstrap debian-archive-keyring
  [ ! -e "$dir.new" ] || as_root rm -rf "$dir.new"
  as_root mmdebstrap --variant=essential --include="$(IFS=,; echo "${packages[*]}")" \
    --customize-hook='chroot "$1" localedef -i zh_CN -f UTF-8 zh_CN.UTF-8' \
    trixie "$dir.new" "$(debian_mirror)" >"$dir.log" 2>&1 || { tail -n 30 "$dir.log" >&2; die "Wine did not install"; }
  as_root chown -R "$(id -u):$(id -g)" "$dir.new"
  # Fontconfig resolves these patterns against the current folder, which it cannot see from another sandbox.
  sed -i '/<glob>/d' "$dir.new/etc/fonts/fonts.conf"
  mv "$dir.new" "$dir"
}

# in_wine_root COMMAND... runs it with the root's system folders and all of this machine's others.
# Every call binds the same ones, because Wine's server outlives the call that started it.
in_wine_root() {
  local dir mounts=(--dev /dev --proc /proc)
  for dir in usr etc var; do mounts+=(--ro-bind "$wine_root/$dir" "/$dir"); done
  for dir in bin sbin lib lib64; do mounts+=(--symlink "usr/$dir" "/$dir"); done
  for dir in /* /var/tmp; do
    case $dir in /bin | /sbin | /lib* | /usr | /etc | /var | /dev | /proc | /boot | /lost+found) continue ;; esac
    [ ! -d "$dir" ] || mounts+=(--bind "$dir" "$dir")
  done
  export WINEDEBUG=${WINEDEBUG:--all} WINEDLLOVERRIDES="mscoree,mshtml=;winemenubuilder.exe=d" LC_ALL=${WINE_LOCALE:-C.UTF-8}
  exec bwrap "${mounts[@]}" --chdir "$PWD" --setenv PATH /usr/bin:/usr/lib/wine "$@"
}

build_wine_prefix() {
  say "making a Wine prefix"
  (
    unset DISPLAY
    # Wine's own fonts lack Chinese: link them to one that has it, and give Notepad that one.
    WINEPREFIX=$1 in_wine_root sh -ec '
      wine wineboot --init
      cp /usr/share/fonts/truetype/wqy/*.ttc "$WINEPREFIX/drive_c/windows/Fonts"
      wine reg add "HKLM\Software\Microsoft\Windows NT\CurrentVersion\FontLink\SystemLink" /f /v Tahoma /t REG_MULTI_SZ /d "wqy-microhei.ttc,WenQuanYi Micro Hei"
      wine reg add "HKCU\Software\Microsoft\Notepad" /f /v lfFaceName /d "WenQuanYi Micro Hei"
      wineserver --wait'
  ) >"$1.log" 2>&1 8>&- 9>&- || { cat "$1.log" >&2; die "Wine could not make its prefix"; }
}

setup_wine() {
  apt_install bubblewrap
  once "$wine_root" build_wine_root
  once "$wine_prefix" build_wine_prefix
}
