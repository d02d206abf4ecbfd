backups: true
webTag: "1.28"
