# OpenCV for both systems. gocv needs 4.10 or later, which Debian 12 lacks.

opencv_version=4.10.0
opencv_sha256=4ca619efbad524c550771ab110332fc81293fb720bd03980fe58bc15f9ca3be8
# In link order.
opencv_modules=(objdetect video calib3d features2d flann dnn highgui videoio imgcodecs photo imgproc core)

opencv_source=$cache/opencv-$opencv_version-source
opencv_conda=$cache/opencv-4.11.0-conda
opencv_static() { printf '%s\n' "$cache/opencv-$opencv_version-$1"; }

# Debian 13's source package, through a private source list that leaves the machine's apt alone.
fetch_opencv_source() {
  local dir=$1 mirror
  say "fetching OpenCV $opencv_version"
  apt_install debian-archive-keyring xz-utils
  mirror=$(debian_mirror)
  mkdir -p "$dir/apt/lists/partial" "$dir/apt/none"
  echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" >"$dir/apt/sources.list"
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$dir/apt/sources.list" -o "Dir::Etc::SourceParts=$dir/apt/none"
    -o "Dir::State::Lists=$dir/apt/lists" -o "Dir::Cache=$dir/apt" -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update
  (cd "$dir/apt" && "${apt[@]}" source --download-only --tar-only opencv)
  local tarball=$dir/apt/opencv_$opencv_version+dfsg.orig.tar.xz
  verify "$tarball" "$opencv_sha256"
  tar -xf "$tarball" -C "$dir" --strip-components=1
  rm -rf "$dir/apt"
}

# build_opencv DIR linux|windows makes static libraries without codecs: Go reads and writes picture files.
build_opencv() {
  local dir=$1 system=$2 feature flags=()
  apt_install cmake ninja-build
  if [ "$system" = windows ]; then
    flags=(-DCMAKE_SYSTEM_NAME=Windows -DCMAKE_SYSTEM_PROCESSOR=AMD64
      -DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc-posix -DCMAKE_CXX_COMPILER=x86_64-w64-mingw32-g++-posix
      -DCMAKE_RC_COMPILER=x86_64-w64-mingw32-windres
      -DZLIB_LIBRARY=/usr/x86_64-w64-mingw32/lib/libz.a -DZLIB_INCLUDE_DIR=/usr/x86_64-w64-mingw32/include)
  else
    apt_install zlib1g-dev
  fi
  for feature in PROTOBUF FLATBUFFERS JPEG PNG TIFF WEBP OPENJPEG JASPER OPENEXR IPP ITT OPENCL FFMPEG GSTREAMER \
    MSMF DSHOW DIRECTX DIRECTML ADE QUIRC EIGEN LAPACK VTK 1394 OBSENSOR WIN32UI GTK V4L VA VA_INTEL; do
    flags+=("-DWITH_$feature=OFF")
  done
  for feature in SHARED_LIBS ZLIB TESTS PERF_TESTS EXAMPLES DOCS JAVA opencv_apps; do flags+=("-DBUILD_$feature=OFF"); done
  once "$opencv_source" fetch_opencv_source
  say "building OpenCV for $system: about 10 minutes on two cores, once (log: $dir.log)"
  rm -rf "$dir.build"
  {
    cmake -G Ninja -S "$opencv_source" -B "$dir.build" -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$dir" \
      -DOPENCV_INCLUDE_INSTALL_PATH=include/opencv4 -DOPENCV_LIB_INSTALL_PATH=lib -DOPENCV_LIB_ARCHIVE_INSTALL_PATH=lib \
      -DBUILD_LIST="$(IFS=,; echo "${opencv_modules[*]}")" -DCPU_DISPATCH="SSE4_1;AVX2" "${flags[@]}" &&
      ninja -C "$dir.build" install
  } >"$dir.log" 2>&1 || { tail -n 30 "$dir.log" >&2; die "OpenCV did not build"; }
  rm -rf "$dir.build"
}

fetch_opencv_conda() {
  say "installing OpenCV from conda-forge"
  micromamba create -y -q -p "$1" --root-prefix "$cache/mamba" --override-channels -c conda-forge 'libopencv=4.11.0=headless*' >/dev/null
}

# opencv_linux_kind prints where Linux's OpenCV comes from: system, conda or source.
opencv_linux_kind() {
  if [ -n "${LOOKGLASS_OPENCV:-}" ]; then echo "$LOOKGLASS_OPENCV"
  elif pkg-config --exists 'opencv4 >= 4.10' 2>/dev/null; then echo system
  elif [ -e "$opencv_conda.done" ] || command -v micromamba >/dev/null; then echo conda
  else echo source
  fi
}

setup_opencv_linux() {
  local packaged
  packaged=$(apt-cache policy libopencv-dev 2>/dev/null | sed -n 's/^ *Candidate: \([0-9]\)/\1/p') || true
  if [ -z "${LOOKGLASS_OPENCV:-}" ] && [[ $packaged == 4.* ]] && dpkg --compare-versions "$packaged" ge 4.10; then
    apt_install libopencv-dev
  fi
  case $(opencv_linux_kind) in
    system) ;;
    conda) once "$opencv_conda" fetch_opencv_conda ;;
    source) once "$(opencv_static linux)" build_opencv linux ;;
    *) die "LOOKGLASS_OPENCV must be system, conda or source" ;;
  esac
}

setup_opencv_windows() {
  apt_install g++-mingw-w64-x86-64-posix libz-mingw-w64-dev
  once "$(opencv_static windows)" build_opencv windows
}
