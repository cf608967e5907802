/** Encryption by the browser's own Web Crypto: AES-256-GCM, under a key from a passphrase or from a file's content. */

type Bytes = Uint8Array<ArrayBuffer>;

const NONCE_BYTES = 12;
const CIPHER = { name: "AES-GCM", length: 256 };

function subtle(): SubtleCrypto {
  if (crypto.subtle) return crypto.subtle;
  throw new Error(
    "The browser offers no encryption to a page at an http: address. Open cxr-eval as a file, or over https.",
  );
}

export const utf8 = (text: string): Bytes => new TextEncoder().encode(text);
export const randomBytes = (count: number): Bytes => crypto.getRandomValues(new Uint8Array(count));

/** PBKDF2 with HMAC-SHA-256. The passphrase is normalised, since keyboards differ in how they give accents. */
export async function passphraseKey(passphrase: string, salt: Bytes, iterations: number): Promise<CryptoKey> {
  const secret = await subtle().importKey("raw", utf8(passphrase.normalize("NFC")), "PBKDF2", false, ["deriveKey"]);
  return subtle().deriveKey({ name: "PBKDF2", hash: "SHA-256", salt, iterations }, secret, CIPHER, false, [
    "encrypt",
    "decrypt",
  ]);
}

/** HKDF with SHA-256: a key, and a tag by which to find what it opens. Neither tells anything of the other. */
export async function contentKey(content: Bytes, salt: Bytes): Promise<{ key: CryptoKey; tag: string }> {
  const secret = await subtle().importKey("raw", await subtle().digest("SHA-256", content), "HKDF", false, [
    "deriveKey",
    "deriveBits",
  ]);
  const use = (info: string): HkdfParams => ({ name: "HKDF", hash: "SHA-256", salt, info: utf8(info) });
  return {
    key: await subtle().deriveKey(use("key"), secret, CIPHER, false, ["encrypt", "decrypt"]),
    tag: new Uint32Array(await subtle().deriveBits(use("tag"), secret, 128)).join(),
  };
}

/** A fresh nonce, then the ciphertext with its authentication tag. */
export async function seal(key: CryptoKey, plain: BufferSource): Promise<Bytes> {
  const iv = randomBytes(NONCE_BYTES);
  const cipher = new Uint8Array(await subtle().encrypt({ name: "AES-GCM", iv }, key, plain));
  const sealed = new Uint8Array(NONCE_BYTES + cipher.length);
  sealed.set(iv);
  sealed.set(cipher, NONCE_BYTES);
  return sealed;
}

/** Null if the key is another, or the bytes were changed. */
export function unseal(key: CryptoKey, sealed: Bytes): Promise<ArrayBuffer | null> {
  const iv = sealed.subarray(0, NONCE_BYTES);
  return subtle()
    .decrypt({ name: "AES-GCM", iv }, key, sealed.subarray(NONCE_BYTES))
    .catch(() => null);
}
