config:
  helmchain:helmVersion: 4
  shop-helmfile:backups: true
  shop-helmfile:webTag: "1.28"
