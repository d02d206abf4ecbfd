name: backups-typescript
description: A CRD chart, a Secret and the operator that needs both
runtime: nodejs
