left: tables:exports/monday
right: tables:exports/tuesday
key: id
mask: [email]

per-table:
  orders:
    tolerance: {amount: 0.01}
    accept: [added]

pairs:
  refunds:
    left: returns
    right: refunds
