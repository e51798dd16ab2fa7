name: Save a note in Mousepad, by text
requires: {os: linux, locale: en}
vars: {note: "Hello, 世界"}
steps:
  - use: _open.yaml
  - type: "{{note}}"
  - click: {text: File}
  - click: {text: Save As}
  - type: "{{run.dir}}/note.txt"
  - press: enter
  - expect: {title: {contains: note.txt}}
  - expect: {file: {path: "{{run.dir}}/note.txt", text: "{{note}}"}}
