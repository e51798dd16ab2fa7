# These baselines show Wine's Notepad. For that of Windows, cut your own, or run save.yaml.
name: Save a note in Notepad, by picture
requires: {os: windows, locale: en, theme: light}
vars: {note: "Hello, 世界"}
steps:
  - launch: notepad.exe
  - type: "{{note}}"
  - click: {image: notepad/file-menu}
  - click: {image: notepad/save-as}
  - type: '{{run.dir}}\note.txt'
  - click: {image: notepad/encoding}
  - click: {image: notepad/utf-8}
  - click: {image: notepad/save}
  - expect: {title: note.txt - Notepad}
  - expect: {file: {path: '{{run.dir}}\note.txt', text: "{{note}}"}}
