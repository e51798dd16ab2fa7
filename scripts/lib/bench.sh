# What the benchmarks draw on: icons for the generated corpus, and their peers from npm.

bench_dir=$cache/bench-4

fetch_bench() {
  local dir=$1
  say "fetching icons and peers for the benchmarks"
  command -v npm >/dev/null || apt_install npm
  unpack_npm "$dir/lucide" lucide-static@1.94.0 87657154b89374c1d11842cfe2e86f128d5a0991ef28324e6442d8b1ec8fe124
  unpack_npm "$dir/mdi" @mdi/svg@7.4.47 de92e5dc9ce46c392ab5c53aa7190b19f82b40cb48872a083f788c7e13e91fef
  unpack_npm "$dir/bootstrap" bootstrap-icons@1.13.2 7b5960145e1ab14a49a117f96a9e5a54a94fdf07f21e302d9e4f88d73dd19f9c
  unpack_npm "$dir/tabler" @tabler/icons@3.57.0 2f8ece2bc721a92e5211f614dd1f14aed18e54627a0f285efc98ed2971b23d0f
  unpack_npm "$dir/hero" heroicons@2.2.0 6c3e9d04b8495c9512a91b0b08804f2c3614a8e5d7df39bbfe02b6450fb7c640
  npm install --silent --prefix "$dir/peers" pixelmatch@8.0.0 odiff-bin@4.5.0 playwright-core@1.66.1
}

setup_bench() {
  apt_install chromium fonts-liberation fonts-dejavu-core fonts-open-sans fonts-roboto-unhinted fonts-noto-core fonts-noto-cjk fonts-wqy-microhei \
    fonts-lato fonts-cantarell fonts-crosextra-carlito fonts-crosextra-caladea fonts-inter fonts-hack fonts-wqy-zenhei \
    fonts-oxygen fonts-cabin fonts-jetbrains-mono fonts-sil-charis fonts-arphic-uming
  once "$bench_dir" fetch_bench
}
