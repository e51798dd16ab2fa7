name: Save a note in Mousepad
requires: {os: linux, locale: en}
vars: {note: "Hello, 世界"}
steps:
  - launch:
      run: mousepad
      args: [--disable-server]
      # Fresh folders keep Mousepad from offering to restore an earlier session.
      env: {XDG_CONFIG_HOME: "{{run.temp}}", XDG_DATA_HOME: "{{run.temp}}", GSETTINGS_BACKEND: memory}
  - type: "{{note}}"
  - click: {text: File}
  - click: {text: Save As}
  - type: "{{run.dir}}/note.txt"
  - press: enter
  - expect: {title: {contains: note.txt}}
  - expect: {file: {path: "{{run.dir}}/note.txt", text: "{{note}}"}}
