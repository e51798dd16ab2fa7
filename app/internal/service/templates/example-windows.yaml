name: Save a note in Notepad
requires: {os: windows, locale: en}
vars: {note: "Hello, 世界"}
steps:
  - launch: notepad.exe
  - type: "{{note}}"
  - click: {text: File}
  - click: {text: Save as}
  - type: '{{run.dir}}\note.txt'
  - if:
      when: {visible: {text: {contains: ANSI Latin}}}
      then:
        - select: {label: Encoding, value: Unicode (UTF-8)}
    note: Wine's Notepad would lose the Chinese; that of Windows saves UTF-8 by itself.
  - press: enter
  - expect: {title: {matches: '^note(\.txt)? - '}}
  - expect: {file: {path: '{{run.dir}}\note.txt', text: "{{note}}"}}
