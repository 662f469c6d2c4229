# Three years of a chat product: sign for one year, sign for three, or lean on spot?
#
#   fleetmix compare scenarios/reserved-or-spot.yaml
#
# The rows 12-month-terms, 36-month-terms and spot-first are those three answers, each at its best.
# The prices are examples in the range of 2026 quotes. Put in your own.
name: Reserved or spot, 2027 to 2029

horizon:
  start: 2027-01
  months: 36
  discount_rate: 10%/year    # the cost of capital, which makes paying up front dearer
  price_change: -12%/year    # a contract keeps its first month's price while rentals get cheaper

workloads:
  - name: chat
    model: llama-3.3-70b
    precision: [fp8]
    requests: { input_tokens: 1500, output_tokens: 300 }
    # Six steps of four hours, from midnight.
    traffic: { peak: 300 req/s, shape: [45, 40, 80, 100, 95, 70], growth: 15%/year }
    latency: { ttft: 1s, tpot: 50ms }

offers:
  - name: acme-h200
    provider: acme
    region: us-east
    gpu: h200-sxm
    on_demand: $4.20/gpu-hour
    # Nodes last about four hours and can be had 70% of the time. Otherwise we pay on demand.
    spot: { price: $1.60/gpu-hour, availability: 70%, mean_lifetime: 4h, restart: 8min, notice: 2min }
    reserved:
      - { months: 12, price: $2.70/gpu-hour }
      - { months: 36, price: $1.95/gpu-hour, upfront: 30%, valid_until: 2 }   # this quote lapses
    other_costs: { storage: $0.60/node-hour, support: $0.40/node-hour }

existing:
  - { offer: acme-h200, nodes: 2, price: $3.10/gpu-hour, months_left: 5 }

constraints:
  max_spot_share: 25%

# One order calendar is chosen for all three. Rentals adapt in each.
outlooks:
  - { name: as planned, probability: 50% }
  - { name: stall, probability: 25%, growth: -20%/year, price_change: -25%/year }
  - { name: shortage, probability: 25%, growth: 45%/year, price_change: 10%/year }
risk_aversion: 25%           # the weight on the worst outlook, beside the expected cost

# What the account manager proposes. `compare` prices it beside the optimum.
own_fleet:
  - { offer: acme-h200, nodes: 16, months: 36 }
