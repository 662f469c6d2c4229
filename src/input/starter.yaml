# A fleetmix scenario. Plan it with: fleetmix plan THIS_FILE
# Prices, rates and times carry their unit. Keys that are commented out are optional.
name: Chat service

horizon:
  months: 12
  # start: 2027-01              # labels the months
  # discount_rate: 8%/year      # your cost of capital
  # price_change: -15%/year     # how you expect listed prices to move

workloads:
  - name: chat
    model: llama-3.3-70b        # see `fleetmix catalog models`; or a path to a config.json
    # precision: [fp8, bf16]    # nothing is quantised unless you allow it here
    requests:
      input_tokens: 1500        # means; or `trace: requests.csv` in place of both
      output_tokens: 300
    traffic:
      peak: 120 req/s           # or `mean: 5M req/day`
      shape: diurnal            # flat, diurnal, business-hours, a list, or { file: hourly.csv }
      # growth: 4%/month
    latency:
      ttft: 1s                  # time to first token
      tpot: 50ms                # time per output token
      percentile: 95
    headroom: 15%               # capacity kept above demand

# With no offers, the built-in list prices are used: see `fleetmix catalog offers`.
# Your own quotes give a truer answer.
# offers:
#   - name: acme-h200
#     provider: acme
#     gpu: h200                 # see `fleetmix catalog gpus`
#     gpus_per_node: 8
#     max_nodes: 40
#     on_demand: $3.50/gpu-hour
#     spot: $1.45/gpu-hour
#     reserved:
#       - { months: 12, price: $2.60/gpu-hour, upfront: 0% }
# price_lists: [builtin]        # adds whole lists: builtin, quotes.xlsx, SkyPilot catalogs

# Contracts that you have already signed.
# existing:
#   - { offer: acme-h200, nodes: 4, price: $2.80/gpu-hour, months_left: 7 }

# constraints:
#   max_vendor_share: 70%       # of the work served
#   max_spot_share: 30%         # serving uses no spot until you allow it
#   max_power: 2MW
#   survive: [{ loss_of: provider, serving: 50% }]
