# Written by `fleetmix calibrate`.
# A constant is its base times the factors whose conditions hold. For a share of peak, the
# factors scale the time lost, 1 / share - 1.
format: 1
corrections: []
constants:
  weight_read:
    base: 0.8284
    amd: 1.621
  expert_read:
    base: 0.858
    amd: 1.516
    unpacked: 1.591
  kv_read:
    base: 0.8417
    ampere: 1.021
    hopper: 1.0
    blackwell: 1.279
    cdna3: 1.07
    cdna4: 1.073
    gddr: 0.695
  matrix:
    base: 0.5682
    amd: 1.914
    ampere: 0.7798
    hopper: 0.8442
    blackwell: 1.21
    cdna3: 1.392
    cdna4: 1.089
    gddr: 1.222
    trtllm: 0.6718
    power: 0.6602
  fp4:
    base: 0.8292
  prefill_attention:
    base: 0.5831
  decode_attention:
    base: 0.6955
  link:
    base: 0.6803
    ampere: 0.9683
    hopper: 0.727
    blackwell: 0.8446
    cdna3: 0.821
    cdna4: 0.9392
    gddr: 1.744
  network:
    base: 0.555
  acceptance:
    base: 0.6877
  launch:
    amd: 1.238
    ampere: 0.9991
    hopper: 1.157
    blackwell: 0.8703
    cdna3: 1.129
    cdna4: 0.9345
    gddr: 0.9912
    vllm: 1.18
    sglang: 0.9492
    trtllm: 0.9504
    atom: 0.9883
    fp4_experts: 0.7367
    power: 0.6105
  layer_us:
    base: 34.71
  expert_layer_us:
    base: 22.29
    age: 3.098
  latent_layer_us:
    base: 25.17
    amd: 2.306
    age: 5.932
  indexer_layer_us:
    base: 58.42
  recurrent_layer_us:
    base: 34.0
  quantise_layer_us:
    base: 20.11
  step_us:
    base: 158.0
  sequence_us:
    base: 6.133
    vllm: 1.708
    sglang: 0.8892
    trtllm: 0.6012
    atom: 0.9187
    unpacked: 1.644
  eager_layer_us:
    base: 122.1
  eager_extra_us:
    base: 531.5
    vllm: 0.6646
    sglang: 1.623
    trtllm: 1.73
    atom: 0.6587
  link_latency_us:
    base: 2.563
  network_latency_us:
    base: 66.46
  request_us:
    base: 21340.0
    amd: 2.411
  tokenise_us:
    base: 3.697
  elementwise_bytes:
    base: 27.6
  routing_bytes:
    base: 3.967
  paging_bytes:
    base: 50.48
  dense_knee:
    base: 0.8373
  expert_knee:
    base: 1.11
    power: 0.3605
  link_knee:
    base: 2.485
  narrow_expert:
    base: 85.16
  block_scaling:
    base: 1.189
  unpacking:
    base: 2.005
  evenness:
    base: 0.2227
    shared_expert: 2.355
  imbalance:
    base: 13.01
  decode_imbalance:
    base: 0.2816
  wide_imbalance:
    base: 0.1544
  pipeline_bubble:
    base: 0.357
  own_prefill:
    base: 0.7815
  restart_us:
    base: 49930.0
  opening_burst:
    base: 0.05704
  convoy:
    base: 0.165
    vllm: 0.8325
    sglang: 1.933
    trtllm: 0.9063
    atom: 0.8299
  clumping:
    base: 8.528
  rank_clumping:
    base: 4.209
  run_tokens:
    base: 7120000.0
errors:
- family: ampere
  kind: dense
  gpus:
  - a100-80gb
  error:
    rows: 25
    median: 0.02887
    p90: 0.1107
- family: ampere
  kind: mixture-of-experts
  gpus:
  - a100-80gb
  error:
    rows: 10
    median: 0.04225
    p90: 0.1018
- family: hopper
  kind: dense
  gpus:
  - h100-sxm
  - h200-sxm
  error:
    rows: 285
    median: 0.06533
    p90: 0.1844
- family: hopper
  kind: mixture-of-experts
  gpus:
  - h100-sxm
  - h200-sxm
  error:
    rows: 318
    median: 0.07133
    p90: 0.1739
- family: hopper
  kind: hybrid
  gpus:
  - h200-sxm
  error:
    rows: 15
    median: 0.1758
    p90: 0.3053
- family: blackwell
  kind: dense
  gpus:
  - b200
  - gb200
  error:
    rows: 64
    median: 0.04361
    p90: 0.07703
- family: blackwell
  kind: mixture-of-experts
  gpus:
  - b200
  - b300
  - gb200
  error:
    rows: 408
    median: 0.05626
    p90: 0.1983
- family: blackwell
  kind: hybrid
  gpus:
  - b200
  - b300
  error:
    rows: 43
    median: 0.08089
    p90: 0.3239
- family: cdna3
  kind: dense
  gpus:
  - mi300x
  error:
    rows: 68
    median: 0.06682
    p90: 0.1833
- family: cdna3
  kind: mixture-of-experts
  gpus:
  - mi300x
  - mi325x
  error:
    rows: 90
    median: 0.08211
    p90: 0.2534
- family: cdna4
  kind: dense
  gpus:
  - mi355x
  error:
    rows: 35
    median: 0.07354
    p90: 0.2304
- family: cdna4
  kind: mixture-of-experts
  gpus:
  - mi355x
  error:
    rows: 126
    median: 0.07798
    p90: 0.2533
- family: gddr
  kind: dense
  gpus:
  - l40s
  - rtx-pro-6000
  error:
    rows: 21
    median: 0.1164
    p90: 0.3235
- family: gddr
  kind: mixture-of-experts
  gpus:
  - l40s
  - rtx-4090
  - rtx-5090
  - rtx-pro-6000
  error:
    rows: 92
    median: 0.1003
    p90: 0.2021
layout_errors:
  pipeline:
    rows: 49
    median: 0.1021
    p90: 0.2515
  wide:
    rows: 66
    median: 0.2608
    p90: 1.008
