config:
  helmchain:helmVersion: 4
  shop-helmfile:backups: false
  shop-helmfile:webTag: "1.29"
