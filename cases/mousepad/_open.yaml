name: Open Mousepad afresh
steps:
  - launch:
      run: mousepad
      args: [--disable-server]
      env:
        # Fresh folders keep Mousepad from offering to restore an earlier session.
        XDG_CONFIG_HOME: "{{run.temp}}"
        XDG_DATA_HOME: "{{run.temp}}"
        GSETTINGS_BACKEND: memory
        # The font that the baselines were made in.
        XDG_CONFIG_DIRS: "{{case.dir}}/_settings"
