// The parameters of the function that the scripts here are the body of; see `world.rs`.

declare const S: Record<string, number>;
declare const ROLES: string[];
declare const BINDING: string;

interface CSSStyleDeclaration {
  webkitTextSecurity?: string;
}
