//! Certificates and requests for them, as far as their envelope.

/// The label and the content of each block. None at all if one is damaged.
pub fn blocks(text: &[u8]) -> Vec<(String, Vec<u8>)> {
    let blocks = pem::parse_many(text).unwrap_or_default();
    blocks.into_iter().map(|block| (block.tag().into(), block.into_contents())).collect()
}
