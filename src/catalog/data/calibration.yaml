format: 1
constants:
  weight_read:
    base: 0.8248
    amd: 1.601
  matrix:
    base: 0.5757
    ampere: 0.8323
    hopper: 0.846
    blackwell: 1.213
    cdna3: 1.396
    cdna4: 1.077
    gddr: 1.114
    amd: 1.892
    power: 0.6352
    trtllm: 0.6472
  expert_read:
    base: 0.8704
    amd: 1.386
  kv_read:
    base: 0.842
    ampere: 1.017
    hopper: 1.009
    blackwell: 1.26
    cdna3: 1.076
    cdna4: 1.061
    gddr: 0.7046
  prefill_attention:
    base: 0.5831
  link:
    base: 0.6816
    ampere: 0.9698
    hopper: 0.7392
    blackwell: 0.8189
    cdna3: 0.8018
    cdna4: 0.9578
    gddr: 1.767
  network:
    base: 0.556
  network_latency_us:
    base: 65.63
  launch:
    base: 1.0
    ampere: 0.9985
    hopper: 1.152
    blackwell: 0.8822
    cdna3: 1.136
    cdna4: 0.9307
    gddr: 0.9838
    vllm: 1.193
    sglang: 0.9411
    trtllm: 0.9534
    atom: 0.9865
    amd: 1.248
    fp4_experts: 0.7328
    power: 0.6426
  layer_us:
    base: 33.55
  expert_layer_us:
    base: 22.57
    age: 3.077
  latent_layer_us:
    base: 26.22
    age: 5.828
    amd: 2.29
  recurrent_layer_us:
    base: 36.07
  indexer_layer_us:
    base: 57.84
  step_us:
    base: 159.1
  sequence_us:
    base: 6.055
    vllm: 1.834
    sglang: 0.8711
    trtllm: 0.5805
    atom: 0.9001
  link_latency_us:
    base: 2.673
  eager_layer_us:
    base: 128.2
  eager_extra_us:
    base: 510.5
    vllm: 0.606
    sglang: 1.711
    trtllm: 1.762
    atom: 0.6628
  elementwise_bytes:
    base: 27.34
  routing_bytes:
    base: 3.886
  fp4:
    base: 0.7553
  narrow_expert:
    base: 88.87
  evenness:
    base: 0.2404
    shared_expert: 2.56
  imbalance:
    base: 11.07
  decode_attention:
    base: 0.6961
  link_knee:
    base: 2.579
  block_scaling:
    base: 1.333
  unpacking:
    base: 2.312
  expert_knee:
    base: 0.9938
    power: 0.4014
  dense_knee:
    base: 0.8933
  paging_bytes:
    base: 48.68
  quantise_layer_us:
    base: 20.22
  request_us:
    base: 22760.0
    amd: 2.183
  tokenise_us:
    base: 2.699
  opening_burst:
    base: 0.05905
  convoy:
    base: 0.1373
    vllm: 0.7203
    sglang: 1.846
    trtllm: 1.047
    atom: 0.8439
  clumping:
    base: 8.329
  rank_clumping:
    base: 3.951
  acceptance:
    base: 0.6928
  wide_imbalance:
    base: 0.1647
  pipeline_bubble:
    base: 0.3378
  decode_imbalance:
    base: 0.2845
  run_tokens:
    base: 6741000.0
