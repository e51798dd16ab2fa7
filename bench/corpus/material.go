package main

// material is what pages are made of. Words and icons come in pairs that are easy to confuse.
type material struct {
	seed             uint64
	fonts, chinese   []string
	iconDir          string
	icons            [][2]string
	labels, options  [][2]string
	themes           []theme
	repeated, filler string
}

// theme is handed to page.js. Its values are CSS.
type theme struct {
	Ground      string `json:"ground"`
	GroundHover string `json:"groundHover"`
	Text        string `json:"text"`
	Face        string `json:"face"`
	Hover       string `json:"hover"`
	FaceText    string `json:"faceText"`
	Border      string `json:"border"`
	Accent      string `json:"accent"`
	Focus       string `json:"focus"`
	Disabled    string `json:"disabled"`
	FocusOffset int    `json:"focusOffset"`
	Radius      int    `json:"radius"`
	Padding     int    `json:"padding"`
	Dark        bool   `json:"dark"`
}

// sets share no Latin font, icon, label or theme. The method is worked out on the tuning sets, so that
// "fresh" shows whether it carries over. Once its failures have been mended, it must be replaced.
var sets = map[string]material{
	"tuning": {
		seed: 1, fonts: []string{"Liberation Sans", "Open Sans", "DejaVu Sans"}, chinese: []string{"WenQuanYi Micro Hei"},
		iconDir: "lucide/icons",
		icons: [][2]string{
			{"zoom-in", "zoom-out"}, {"chevron-up", "chevron-down"}, {"folder-plus", "folder-minus"}, {"file-plus", "file-minus"},
			{"lock", "lock-open"}, {"eye", "eye-off"}, {"arrow-left", "arrow-right"}, {"volume-1", "volume-2"}, {"undo", "redo"},
			{"user-plus", "user-minus"}, {"circle-plus", "circle-minus"}, {"list", "list-ordered"}, {"download", "upload"},
			{"skip-back", "skip-forward"}, {"bell", "bell-off"}, {"square-check", "square-x"},
		},
		labels: [][2]string{
			{"Install", "Uninstall"}, {"Slot 6", "Slot 8"}, {"Add row", "Add rows"}, {"Lock", "Look"}, {"Send", "Send all"}, {"Batch 31", "Batch 37"},
			{"Mark read", "Mark unread"}, {"Gain +", "Gain -"}, {"Line 10", "Line 100"}, {"Fill", "File"}, {"5", "6"}, {"1.25", "125"},
			{"上一页", "下一页"}, {"导入", "导出"}, {"已发货", "未发货"}, {"保存", "另存为"},
		},
		options: [][2]string{
			{"Show grid", "Show grids"}, {"Sync on start", "Sync on stop"}, {"Use port 8080", "Use port 8088"}, {"Wrap", "Wrap lines"}, {"自动保存", "自动备份"},
		},
		themes: []theme{
			{"#f3f3f3", "#e8e8e8", "#1b1b1b", "#fbfbfb", "#f0f0f0", "#1b1b1b", "#d0d0d0", "#005fb8", "2px solid #1b1b1b", "opacity: 0.4", 1, 4, 5, false},
			{"#f0f0f0", "#cce8ff", "#000", "#e1e1e1", "#e5f1fb", "#000", "#adadad", "#0078d7", "1px dotted #000", "color: #8d8d8d; filter: grayscale(1)", -3, 0, 3, false},
			{"#202020", "#2f2f2f", "#fff", "#2d2d2d", "#3a3a3a", "#fff", "#474747", "#4cc2ff", "2px solid #fff", "opacity: 0.38", 1, 4, 5, true},
			{"#fff", "#eef1f4", "#212529", "#198754", "#157347", "#fff", "#198754", "#146c43", "3px solid #a3cfbb", "opacity: 0.65", 0, 6, 6, false},
		},
		repeated: "Reopen",
		filler:   "Deliveries that left the depot before noon are listed below, with the driver who signed for each and the time that was promised to the customer.",
	},
	"tuning2": {
		seed: 2, fonts: []string{"Roboto", "Noto Sans", "Liberation Serif", "Liberation Mono"}, chinese: []string{"Noto Sans CJK SC"},
		iconDir: "mdi/svg",
		icons: [][2]string{
			{"magnify-plus", "magnify-minus"}, {"format-align-left", "format-align-right"}, {"folder-plus", "folder-remove"},
			{"table-row-plus-after", "table-row-plus-before"}, {"sort-ascending", "sort-descending"}, {"content-save", "content-save-edit"},
			{"printer", "printer-off"}, {"play", "pause"}, {"star", "star-outline"}, {"email", "email-open"}, {"cart-plus", "cart-minus"},
			{"filter", "filter-remove"}, {"format-indent-increase", "format-indent-decrease"}, {"page-first", "page-last"},
		},
		labels: [][2]string{
			{"Connect", "Disconnect"}, {"Room 3", "Room 9"}, {"Pay now", "Pay new"}, {"Merge", "Purge"}, {"Print", "Print page"}, {"Tier 14", "Tier 41"},
			{"Sign in", "Sign up"}, {"Speed +", "Speed -"}, {"Top 5", "Top 50"}, {"Post", "Past"}, {"3", "8"}, {"2.50", "250"},
			{"增加", "增减"}, {"同意", "不同意"}, {"入库单", "出库单"}, {"启用", "停用"},
		},
		options: [][2]string{
			{"Keep copy", "Keep copies"}, {"Mute on join", "Mute on exit"}, {"Retry 3 times", "Retry 5 times"}, {"Notify", "Notify team"}, {"记住密码", "记住账号"},
		},
		themes: []theme{
			{"#fafafa", "#ececec", "#202124", "#6750a4", "#7965af", "#fff", "#6750a4", "#6750a4", "2px solid #625b71", "opacity: 0.5", 2, 14, 7, false},
			{"#1e1f29", "#303240", "#d8dae5", "#3b3f54", "#4a4f69", "#e8e9f0", "#5a5f7a", "#ff9f43", "1px solid #ff9f43", "opacity: 0.45", -1, 3, 4, true},
			{"#ece9d8", "#dcd7bd", "#000", "linear-gradient(#fff, #e3e0d2)", "linear-gradient(#fffdf5, #f5e6bc)", "#000", "#003c74", "#21a121", "1px dashed #444", "opacity: 0.55", -4, 3, 4, false},
			{"#0d1117", "#1c2128", "#c9d1d9", "#b62324", "#da3633", "#fff", "#f85149", "#2f81f7", "2px solid #2f81f7", "opacity: 0.6", 1, 6, 5, true},
			{"#fff", "#f1f5f9", "#475569", "#fff", "#f1f5f9", "#334155", "#cbd5e1", "#0ea5e9", "2px solid #7dd3fc", "opacity: 0.5", 0, 8, 6, false},
		},
		repeated: "Assign",
		filler:   "Each request in the queue has waited for longer than the agreed limit, and will be passed to the duty manager unless somebody takes it today.",
	},
	"tuning3": {
		seed: 3, fonts: []string{"Lato", "Cantarell", "Noto Serif", "DejaVu Sans Mono"}, chinese: []string{"Noto Serif CJK SC", "Noto Sans CJK TC"},
		iconDir: "bootstrap/icons",
		icons: [][2]string{
			{"calendar-plus", "calendar-minus"}, {"bookmark", "bookmark-fill"}, {"arrow-clockwise", "arrow-counterclockwise"}, {"mic", "mic-mute"},
			{"cloud-arrow-up", "cloud-arrow-down"}, {"bag-check", "bag-x"}, {"caret-left", "caret-right"}, {"type-h1", "type-h2"},
			{"battery-half", "battery-full"}, {"sort-numeric-down", "sort-numeric-up"}, {"clipboard-plus", "clipboard-check"}, {"pin", "pin-angle"},
		},
		labels: [][2]string{
			{"Publish", "Unpublish"}, {"Gate 5", "Gate 6"}, {"Edit", "Exit"}, {"Start", "Stats"}, {"Copy", "Copy link"}, {"Bay 27", "Bay 72"},
			{"Log on", "Log off"}, {"Depth +", "Depth -"}, {"Last 3", "Last 30"}, {"Form", "From"}, {"2", "7"}, {"7.5", "75"},
			{"收款", "付款"}, {"通过", "不通过"}, {"本月", "本日"}, {"借入", "借出"},
		},
		options: [][2]string{
			{"Hide tab", "Hide tabs"}, {"Lock on idle", "Lock on wake"}, {"Wait 10 days", "Wait 30 days"}, {"Track", "Track time"}, {"显示图片", "显示图标"},
		},
		themes: []theme{
			{"#fdf6e3", "#eee8d5", "#3f5259", "#eee8d5", "#e2dbc4", "#25404a", "#93a1a1", "#268bd2", "2px solid #268bd2", "opacity: 0.45", 1, 2, 5, false},
			{"#2e3440", "#3b4252", "#eceff4", "#5e81ac", "#6d8fba", "#fff", "#5e81ac", "#88c0d0", "2px solid #88c0d0", "opacity: 0.5", 2, 5, 6, true},
			{"#f6f5f4", "#e9e7e4", "#2e3436", "linear-gradient(#f6f5f4, #edebe9)", "#fafafa", "#2e3436", "#cdc7c2", "#3584e4", "1px dashed #888", "opacity: 0.5", -3, 5, 5, false},
			{"#121212", "#242424", "#e0e0e0", "#121212", "#1f2a30", "#90caf9", "#4a6a84", "#90caf9", "1px solid #90caf9", "opacity: 0.4", 0, 10, 7, true},
			{"#f5f5f5", "#e6f4ff", "#1f1f1f", "#d4380d", "#e5532a", "#fff", "#d4380d", "#1677ff", "3px solid #91caff", "opacity: 0.6", 1, 6, 4, false},
		},
		repeated: "Review",
		filler:   "Invoices from the last quarter which have not been matched to a payment appear here, together with the clerk who entered them and their age.",
	},
	"tuning4": {
		seed: 4, fonts: []string{"Carlito", "Inter", "Caladea", "Hack"}, chinese: []string{"WenQuanYi Zen Hei"},
		iconDir: "tabler/icons/outline",
		icons: [][2]string{
			{"map-pin-plus", "map-pin-minus"}, {"bulb", "bulb-off"}, {"rotate", "rotate-clockwise"}, {"database-import", "database-export"},
			{"shield-check", "shield-x"}, {"player-track-next", "player-track-prev"}, {"h-3", "h-4"}, {"wifi-1", "wifi-2"},
			{"layout-sidebar", "layout-sidebar-right"}, {"tag-plus", "tag-minus"}, {"message-dots", "message-plus"}, {"link", "link-off"},
		},
		labels: [][2]string{
			{"Mount", "Unmount"}, {"Dock 1", "Dock 7"}, {"Load", "Lead"}, {"Trail", "Trial"}, {"Reply", "Reply all"}, {"Seat 58", "Seat 85"},
			{"Check in", "Check out"}, {"Tempo +", "Tempo -"}, {"Next 2", "Next 20"}, {"Cast", "Cost"}, {"4", "9"}, {"0.5", "05"},
			{"升序", "降序"}, {"可见", "不可见"}, {"今天", "今年"}, {"转入", "转出"},
		},
		options: [][2]string{
			{"Pin chat", "Pin chats"}, {"Beep on send", "Beep on save"}, {"Keep 60 files", "Keep 80 files"}, {"Loop", "Loop audio"}, {"隐藏标题", "隐藏标签"},
		},
		themes: []theme{
			{"#eff0f1", "#dde6ec", "#232629", "#fcfcfc", "#e3f1fa", "#232629", "#b4b6b8", "#3daee9", "1px solid #3daee9", "opacity: 0.45", 0, 3, 5, false},
			{"#282828", "#3c3836", "#ebdbb2", "#504945", "#665c54", "#fbf1c7", "#7c6f64", "#fabd2f", "1px dotted #fbf1c7", "opacity: 0.45", -3, 0, 4, true},
			{"#fff", "#f4f4f4", "#161616", "#0f62fe", "#0353e9", "#fff", "#0f62fe", "#0f62fe", "2px solid #161616", "opacity: 0.5", 1, 0, 8, false},
			{"#1c1c1e", "#2c2c2e", "#f2f2f7", "#48484a", "#5a5a5e", "#fff", "#48484a", "#30d158", "3px solid #2a63a8", "opacity: 0.4", 0, 7, 4, true},
			{"#f9f5ff", "#eee4fb", "#3b2a55", "#fff", "#f3ebff", "#5b21b6", "#a78bfa", "#7c3aed", "2px dashed #7c3aed", "opacity: 0.55", 2, 12, 6, false},
		},
		repeated: "Release",
		filler:   "Parcels that were held at the border for more than a week are shown with the broker who filed their papers and the duty that is still owed.",
	},
	"fresh": {
		seed: 5, fonts: []string{"Oxygen-Sans", "Cabin", "Charis SIL", "JetBrains Mono"}, chinese: []string{"AR PL UMing CN"},
		iconDir: "hero/24/outline",
		icons: [][2]string{
			{"document-plus", "document-minus"}, {"bars-arrow-up", "bars-arrow-down"}, {"battery-50", "battery-100"}, {"signal", "signal-slash"},
			{"face-smile", "face-frown"}, {"chevron-double-left", "chevron-double-right"}, {"currency-euro", "currency-pound"}, {"h2", "h3"},
			{"speaker-wave", "speaker-x-mark"}, {"phone-arrow-down-left", "phone-arrow-up-right"}, {"lock-closed", "lock-open"}, {"bars-2", "bars-3"},
		},
		labels: [][2]string{
			{"Follow", "Unfollow"}, {"Ward 3", "Ward 8"}, {"Sell", "Seal"}, {"Mode", "Move"}, {"Clear", "Clear list"}, {"Lane 16", "Lane 61"},
			{"Turn on", "Turn off"}, {"Pitch +", "Pitch -"}, {"Page 4", "Page 40"}, {"Rate", "Date"}, {"0", "8"}, {"1.5", "15"},
			{"买入", "卖出"}, {"显示", "不显示"}, {"上午", "下午"}, {"已读", "未读"},
		},
		options: [][2]string{
			{"Fit page", "Fit pages"}, {"Ask on quit", "Ask on edit"}, {"Save 20 drafts", "Save 28 drafts"}, {"Snap", "Snap edges"}, {"允许复制", "允许复用"},
		},
		themes: []theme{
			{"#e9eef4", "#d8e2ee", "#14233a", "#dbe5f1", "#c9d9ec", "#14233a", "#7f9db9", "#316ac5", "1px dotted #14233a", "opacity: 0.5", -3, 2, 4, false},
			{"#282a36", "#383b4c", "#f8f8f2", "#44475a", "#565a72", "#f8f8f2", "#6272a4", "#bd93f9", "2px solid #bd93f9", "opacity: 0.45", 1, 6, 6, true},
			{"#fffbf2", "#f5ecd9", "#33291a", "#0b7a75", "#09635f", "#fff", "#0b7a75", "#0b7a75", "2px solid #f2a541", "opacity: 0.55", 2, 4, 7, false},
			{"#002b36", "#0a3c49", "#c5d1d1", "#073642", "#114b5a", "#d6e0e0", "#3f6771", "#2aa198", "1px solid #2aa198", "opacity: 0.45", 0, 3, 5, true},
			{"#fbfbfb", "#ededed", "#2b2b2b", "linear-gradient(#fdfdfd, #e8e8e8)", "#f4f8fd", "#2b2b2b", "#b5b5b5", "#e95420", "2px solid #f4a98f", "opacity: 0.45", -1, 6, 5, false},
		},
		repeated: "Approve",
		filler:   "Bookings that were changed within a day of arrival are gathered here, beside the agent who took each call and the fee that was charged for it.",
	},
}
