pub use tracegate_macros::{ErrorCatalog, MessageCatalog};
