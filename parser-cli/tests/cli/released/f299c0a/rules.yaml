version: 1
createOrder:
  scalars: {orderId: data.id, paid: data.paid, coupon: data.coupon}
searchProducts:
  collections:
    - {path: data.items, keys: {productId: id, productName: label.en}, limit: 2}
listShops:
  collections:
    - {name: shops, keys: {shopId: id}}
