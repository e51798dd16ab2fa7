name: Save a note in Notepad
requires: {os: windows, locale: en}
vars: {note: "Hello, 世界"}
steps:
  - launch: notepad.exe
  - type: "{{note}}"
  - click: {text: File}
  - click: {text: Save as}
  - type: '{{run.dir}}\note.txt'
  - press: enter
  - expect: {title: {contains: note}}
  - expect: {file: {path: '{{run.dir}}\note.txt', exists: true, fresh: true}}
