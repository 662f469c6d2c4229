# Four years of steady demand: buy servers and host them, reserve, or rent by the hour?
#
#   fleetmix plan scenarios/buy-or-rent.yaml
#
# The prices are examples in the range of 2026 quotes. Put in your own.
name: Buy or rent, 2027 to 2030

horizon:
  start: 2027-01
  months: 48
  discount_rate: 12%/year
  price_change: -15%/year    # rents fall, and so does the price of hardware bought later
  tail_value: 50%            # hardware that outlives the plan is worth half of what it costs

workloads:
  - name: documents
    model: llama-3.3-70b
    precision: [fp8]
    requests: { input_tokens: 4000, output_tokens: 400 }
    # Four steps of six hours, from midnight.
    traffic: { peak: 90 req/s, shape: [55, 90, 100, 70], growth: 10%/year }
    latency: { ttft: 3s, tpot: 60ms }

offers:
  - name: colo-h200
    provider: our-colo
    gpu: h200-sxm
    node_power: 10.2kW
    own:
      purchase: $290000/node # with its share of the network
      life_months: 48
      resale: 10%
      hosting: $170/kW-month # space, cooling plant and staff
      electricity: $0.09/kWh
      pue: 1.3
      lead_months: 3         # we rent until the servers arrive
      min_nodes: 2
    max_nodes: 14            # what the cage holds

  - name: cloud-h200
    provider: acme
    gpu: h200-sxm
    on_demand: $3.90/gpu-hour
    reserved:
      - { months: 12, price: $2.80/gpu-hour }

  # Two old servers in the same cage. They are paid off, so they cost only their running.
  - name: colo-h100
    provider: our-colo
    gpu: h100-sxm

existing:
  - { offer: colo-h100, nodes: 2, months_left: 24, hosting: $170/kW-month, electricity: $0.09/kWh, pue: 1.3 }

constraints:
  upfront_budget: $3000000
