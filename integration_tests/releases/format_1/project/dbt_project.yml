name: shop
profile: shop
models: {+materialized: table}
dispatch: [{macro_namespace: accord, search_order: [shop, accord]}]
