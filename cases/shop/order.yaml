# Start the shop first: go run ./scripts/shop. Both it and this case read SHOP_PASSWORD.
# On Linux, add --var editor=mousepad.
name: Order through the API, write a note in an editor, and save it on the page
vars: {base_url: "http://127.0.0.1:8642", editor: notepad.exe}
steps:
  - request: {url: "{{base_url}}/api/sign-in", form: {password: "{{secret.SHOP_PASSWORD}}"}}
  - extract: {token: {json: $.token}}
  - request: {url: "{{base_url}}/api/orders", headers: {Authorization: "Bearer {{token}}"}, json: {sku: A1}}
  - expect: {status: 201, json: {$.sku: A1}}
  - extract: {order: {json: $.id}}

  - goto: "{{base_url}}/orders/{{order}}"
  - expect: {in: {css: .sku}, text: A1}
  - click: {label: Note}
  - extract: {heading: {in: {role: heading}, read: text}}

  - launch:
      run: "{{editor}}"
      # Fresh folders keep Mousepad from offering to restore an earlier session.
      env: {XDG_CONFIG_HOME: "{{run.temp}}", XDG_DATA_HOME: "{{run.temp}}", GSETTINGS_BACKEND: memory}
  - type: "{{heading}} goes to the back door"
  - press: ctrl+a
  - press: ctrl+c
  - extract: {note: {read: clipboard, matches: ".*back door"}}

  - switch: browser
  - fill: {label: Note, value: "{{note}}"}
  - click: {role: button, name: Save}
  - expect: {visible: {text: Saved}}

  - request: {url: "{{base_url}}/api/orders/{{order}}", headers: {Authorization: "Bearer {{token}}"}}
  - expect: {json: {$.note: "Order {{order}} goes to the back door"}}
