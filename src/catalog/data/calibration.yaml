# Written by `fleetmix calibrate`.
# A constant is its base times the factors whose conditions hold. For a share of peak, the
# factors scale the time lost, 1 / share - 1.
format: 1
corrections: []
constants:
  weight_read:
    base: 0.8292
    amd: 1.647
  expert_read:
    base: 0.8569
    amd: 1.491
    unpacked: 1.706
  kv_read:
    base: 0.8256
    ampere: 0.9937
    hopper: 0.9649
    blackwell: 1.245
    cdna3: 1.084
    cdna4: 1.078
    gddr: 0.8049
    gddr6: 1.279
    gddr7: 0.6293
  matrix:
    base: 0.5608
    amd: 1.906
    ampere: 0.7579
    hopper: 0.8575
    blackwell: 1.275
    cdna3: 1.375
    cdna4: 1.099
    gddr: 1.214
    gddr6: 1.417
    gddr7: 0.857
    trtllm: 0.6502
    power: 0.7194
  fp4:
    base: 0.8223
  prefill_attention:
    base: 0.5892
  decode_attention:
    base: 0.6918
  link:
    base: 0.6828
    ampere: 0.9691
    hopper: 0.7416
    blackwell: 0.8352
    cdna3: 0.8306
    cdna4: 0.9338
    gddr: 1.705
  network:
    base: 0.5547
  acceptance:
    base: 0.6879
  launch:
    amd: 1.234
    ampere: 0.9981
    hopper: 1.152
    blackwell: 0.8741
    cdna3: 1.129
    cdna4: 0.9333
    gddr: 0.9945
    vllm: 1.178
    sglang: 0.9502
    trtllm: 0.9499
    atom: 0.9906
    fp4_experts: 0.7336
    power: 0.6226
  layer_us:
    base: 34.86
  expert_layer_us:
    base: 22.66
    age: 3.125
  latent_layer_us:
    base: 25.3
    amd: 2.326
    age: 5.863
  indexer_layer_us:
    base: 58.31
  recurrent_layer_us:
    base: 34.02
  quantise_layer_us:
    base: 19.96
  step_us:
    base: 157.6
  sequence_us:
    base: 6.101
    vllm: 1.794
    sglang: 0.875
    trtllm: 0.5798
    atom: 0.9195
  eager_layer_us:
    base: 123.8
  eager_extra_us:
    base: 538.8
    vllm: 0.6644
    sglang: 1.61
    trtllm: 1.744
    atom: 0.662
  link_latency_us:
    base: 2.528
  network_latency_us:
    base: 65.68
  request_us:
    base: 21400.0
    amd: 2.409
  tokenise_us:
    base: 3.79
  elementwise_bytes:
    base: 25.04
  routing_bytes:
    base: 4.075
  paging_bytes:
    base: 52.16
  dense_knee:
    base: 0.711
  expert_knee:
    base: 1.065
    power: 0.3811
  link_knee:
    base: 2.603
  narrow_expert:
    base: 90.63
  block_scaling:
    base: 1.176
  unpacking:
    base: 2.071
  evenness:
    base: 0.2287
    shared_expert: 2.323
  imbalance:
    base: 13.15
  decode_imbalance:
    base: 0.2904
  wide_imbalance:
    base: 0.1525
  pipeline_bubble:
    base: 0.3628
  own_prefill:
    base: 0.7724
  restart_us:
    base: 49470.0
  opening_burst:
    base: 0.05728
  convoy:
    base: 0.1637
    vllm: 0.8249
    sglang: 1.945
    trtllm: 0.9077
    atom: 0.8301
  clumping:
    base: 8.59
  rank_clumping:
    base: 4.122
  run_tokens:
    base: 7117000.0
errors:
- family: ampere
  kind: dense
  gpus:
  - a100-80gb
  error:
    rows: 25
    median: 0.02347
    p90: 0.1035
- family: ampere
  kind: mixture-of-experts
  gpus:
  - a100-80gb
  error:
    rows: 10
    median: 0.04426
    p90: 0.1102
- family: hopper
  kind: dense
  gpus:
  - h100-sxm
  - h200-sxm
  error:
    rows: 285
    median: 0.06379
    p90: 0.1868
- family: hopper
  kind: mixture-of-experts
  gpus:
  - h100-sxm
  - h200-sxm
  error:
    rows: 318
    median: 0.07336
    p90: 0.177
- family: hopper
  kind: hybrid
  gpus:
  - h200-sxm
  error:
    rows: 15
    median: 0.1735
    p90: 0.3032
- family: blackwell
  kind: dense
  gpus:
  - b200
  - gb200
  error:
    rows: 64
    median: 0.04484
    p90: 0.07797
- family: blackwell
  kind: mixture-of-experts
  gpus:
  - b200
  - b300
  - gb200
  error:
    rows: 408
    median: 0.05424
    p90: 0.1958
- family: blackwell
  kind: hybrid
  gpus:
  - b200
  - b300
  error:
    rows: 43
    median: 0.08022
    p90: 0.3248
- family: cdna3
  kind: dense
  gpus:
  - mi300x
  error:
    rows: 68
    median: 0.0677
    p90: 0.1861
- family: cdna3
  kind: mixture-of-experts
  gpus:
  - mi300x
  - mi325x
  error:
    rows: 90
    median: 0.08423
    p90: 0.2543
- family: cdna4
  kind: dense
  gpus:
  - mi355x
  error:
    rows: 35
    median: 0.07376
    p90: 0.2294
- family: cdna4
  kind: mixture-of-experts
  gpus:
  - mi355x
  error:
    rows: 126
    median: 0.08027
    p90: 0.2546
- family: gddr
  kind: dense
  gpus:
  - l40s
  - rtx-pro-6000
  error:
    rows: 21
    median: 0.06557
    p90: 0.3125
- family: gddr
  kind: mixture-of-experts
  gpus:
  - l40s
  - rtx-4090
  - rtx-5090
  - rtx-pro-6000
  error:
    rows: 92
    median: 0.07384
    p90: 0.1929
layout_errors:
  pipeline:
    rows: 49
    median: 0.1127
    p90: 0.2436
  wide:
    rows: 66
    median: 0.259
    p90: 0.9964
