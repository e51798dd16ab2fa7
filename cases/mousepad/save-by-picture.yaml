name: Save a note in Mousepad, by picture
requires: {os: linux, locale: en, theme: light}
vars: {note: "Hello, 世界"}
steps:
  - use: _open.yaml
  - type: "{{note}}"
  - click: {image: mousepad/file-menu}
  - click: {image: mousepad/save-as}
  - type: "{{run.dir}}/note.txt"
  - press: enter
  - expect: {title: {contains: note.txt}}
  - expect: {file: {path: "{{run.dir}}/note.txt", text: "{{note}}"}}
