#!/usr/bin/python3
"""The GTK twin of the Win32 program in this folder: see main_windows.go."""
import os
import sys

import gi

gi.require_version("Gtk", "3.0")
gi.require_version("GdkX11", "3.0")
from gi.repository import Gdk, GdkX11, GLib, Gtk

path, title, mode = sys.argv[1:4]
CITIES = ("Athens Berlin Cairo Dublin Geneva Hanoi Jakarta Kyoto Lisbon Madrid Nairobi Osaka Prague Quito Rome "
          "Seoul Tunis Utrecht Vienna Warsaw Zurich").split()


def log(line):
    with open(path, "a", encoding="utf-8") as file:
        file.write(line + "\n")


Gtk.Settings.get_default().props.gtk_font_name = "DejaVu Sans 10"
window = Gtk.Window(title=title)
window.connect("destroy", Gtk.main_quit)
window.connect("map-event", lambda *_: log("ready"))
window.add_events(Gdk.EventMask.BUTTON_PRESS_MASK | Gdk.EventMask.BUTTON_RELEASE_MASK)


def intruder():
    window.set_keep_above(True)
    window.connect("key-press-event", lambda *_: log("input"))
    window.connect("button-press-event", lambda *_: log("input"))
    if mode == "thief":
        window.set_default_size(200, 60)
        window.move(1500, 900)
        window.connect("focus-out-event", lambda *_: window.present_with_time(GdkX11.x11_get_server_time(window.get_window())))
    elif mode == "visitor":
        window.set_keep_above(False)
        window.set_default_size(900, 700)
        window.move(20, 20)
    elif mode == "locker":
        lock = Gtk.Window(type=Gtk.WindowType.POPUP)
        lock.set_default_size(1920, 1080)
        lock.show()
        seat = Gdk.Display.get_default().get_default_seat()
        GLib.timeout_add(20, lambda: seat.grab(lock.get_window(), Gdk.SeatCapabilities.ALL, False, None, None, None) != 0 or log("locked"))
    else:
        window.set_accept_focus(False)
        window.set_default_size(900, 700)
        window.move(20, 20)


def ask(*_):
    dialog = Gtk.MessageDialog(transient_for=window, modal=True, title="Question", text="Rate this program", buttons=Gtk.ButtonsType.OK)
    dialog.connect("response", lambda *_: (log("answered"), dialog.destroy()))
    dialog.show()
    log("asked")


def form():
    window.move(60, 60)
    grid = Gtk.Grid(row_spacing=8, column_spacing=14, margin=14)
    window.add(grid)

    def put(widget, column, row, width=1, height=1):
        grid.attach(widget, column, row, width, height)
        return widget

    def label(text, column, row):
        return put(Gtk.Label(label=text, xalign=0), column, row)

    def button(text, column, row, clicked):
        widget = put(Gtk.Button(label=text), column, row)
        widget.connect("clicked", clicked)
        return widget

    label("Name:", 0, 0)
    name = put(Gtk.Entry(text="old name"), 1, 0, 2)
    label("Branch:", 0, 1)
    branch = put(Gtk.ComboBoxText(), 1, 1, 2)
    for city in CITIES:
        branch.append_text(city)
    branch.set_active(0)
    label("Code:", 0, 2)
    code = put(Gtk.Entry(), 1, 2, 2)
    code.connect("paste-clipboard", lambda entry: (log("refused"), entry.stop_emission_by_name("paste-clipboard")))
    wrap, express = put(Gtk.CheckButton(label="Gift wrap"), 0, 3), put(Gtk.CheckButton(label="Express", active=True), 1, 3)
    small = put(Gtk.RadioButton(label="Small"), 0, 4)
    large = put(Gtk.RadioButton(label="Large", group=small), 1, 4)
    for row, folder in ((5, "Inbox"), (6, "Archive")):
        label(folder, 0, row)
        button("Open", 1, row, lambda _, folder=folder: log("open " + folder))
    button("Submit", 0, 7, lambda _: log(
        f"submit {name.get_text()}|{branch.get_active_text()}|{code.get_text()}|{wrap.get_active():d}{express.get_active():d}{large.get_active():d}"))
    proceed = button("Continue", 2, 7, lambda _: log("continue"))
    button("Prepare", 1, 7, lambda _: (proceed.set_sensitive(False), GLib.timeout_add(1500, proceed.set_sensitive, True)))
    button("Ask", 0, 8, ask)
    button("Crash", 1, 8, lambda _: os._exit(7))
    button("Finish", 2, 8, lambda _: proceed.set_sensitive(False))
    places = {}

    def pointer(_, event, what):
        left = window.get_window().get_origin()
        for text, widget in places.items():
            box = widget.get_allocation()
            if box.x <= event.x_root - left.x < box.x + box.width and box.y <= event.y_root - left.y < box.y + box.height:
                what += " " + text
        log(what)
        return True

    for column, text in ((0, "Basket"), (2, "Shelf")):
        places[text] = put(Gtk.EventBox(child=Gtk.Label(label=text, xalign=0)), column, 9)
        places[text].connect("button-press-event", pointer, "down")
        places[text].connect("button-release-event", pointer, "up")
    bar = put(Gtk.ProgressBar(), 0, 10, 3)
    if mode == "busy":
        GLib.timeout_add(60, lambda: bar.pulse() or True)

    orders = Gtk.ListStore(bool, str, str, str)
    for i in range(60):
        orders.append([False, f"Order {4100 + 37 * i}", CITIES[i % len(CITIES)], f"{12 + 83.7 * i:.2f}"])
    view = Gtk.TreeView(model=orders, enable_search=False)
    tick = Gtk.CellRendererToggle()

    def toggled(_, row):
        orders[row][0] = not orders[row][0]
        log(f"tick {orders[row][1]} {orders[row][0]:d}")

    tick.connect("toggled", toggled)
    view.append_column(Gtk.TreeViewColumn("", tick, active=0))
    for i, heading in enumerate(("Number", "City", "Amount"), 1):
        column = Gtk.TreeViewColumn(heading, Gtk.CellRendererText(), text=i)
        column.set_min_width(110)
        view.append_column(column)
    view.connect("row-activated", lambda _, row, __: log("activate " + orders[row][1]))
    view.connect("button-press-event", lambda _, e: log("menu " + orders[view.get_path_at_pos(int(e.x), int(e.y))[0]][1]) if e.button == 3 else None)
    scroller = put(Gtk.ScrolledWindow(min_content_width=400, shadow_type=Gtk.ShadowType.IN), 3, 0, 1, 11)
    scroller.add(view)
    if mode == "modal":
        GLib.idle_add(ask)


if mode in ("thief", "visitor", "cover", "locker"):
    intruder()
else:
    form()
window.show_all()
Gtk.main()
