backups: false
webTag: "1.29"
